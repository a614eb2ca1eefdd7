// bpr: Bayesian personalised ranking, which asks only that a user's items score above the rest
// (Rendle, Freudenthaler, Gantner and Schmidt-Thieme 2009).
//
//   score      s_ui = p_u · q_i
//   objective  the mean of −ln σ(s_ui − s_uj) + ½ λ (|p_u|² + |q_i|² + |q_j|²), over each user's
//              items i and random others j
//   cost       O(interactions × rank) an epoch

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "kernels/vector.hpp"
#include "linalg/csr.hpp"
#include "recommend/decay.hpp"
#include "recommend/scorers/factors.hpp"
#include "recommend/sizes.hpp"
#include "recommend/training/epochs.hpp"
#include "recommend/training/preferences.hpp"
#include "recommend/training/random_factors.hpp"

namespace sparserec::models::bpr {
namespace {

constexpr Uniform initial_distribution{0, 0.03};
constexpr std::size_t most_fold_in_steps = 40;
constexpr std::size_t short_history = 50;  // A shorter one takes as many steps.

/// The step falls linearly to 0. The penalty's part of it is implicit.
class Schedule {
 public:
  explicit Schedule(const Settings& settings)
      : step_(settings.real("step")), reg_(settings.real("reg")) {}

  kernels::LearningRate at(std::size_t done, std::size_t total) const {
    const double step = step_ * (total - done) / total;
    const double keep = 1 / (1 + step * reg_);
    return {static_cast<float>(step * keep), static_cast<float>(keep)};
  }

 private:
  double step_;
  double reg_;
};

std::optional<Index> draw_other(SparseRow row, std::size_t items, Random& random) {
  for (int tries = 0; tries < max_tries_for_other; ++tries) {
    const auto other = static_cast<Index>(random.below(items));
    if (!find_entry(row, other)) return other;
  }
  return std::nullopt;
}

/// σ(s_uj − s_ui): the chance that the model gives to the wrong order.
float misranking_probability(std::span<const float> user, MatrixView items, Index chosen,
                             Index other) {
  const float margin = kernels::dot(user, items.row(chosen)) - kernels::dot(user, items.row(other));
  return 1 / (1 + std::exp(margin));
}

/// The same descent on one user, with the items held fixed. The problem is convex, and the draws
/// depend on nothing but the history.
class BprFoldIn final : public FoldIn {
 public:
  BprFoldIn(MatrixView items, const Settings& settings, Decay decay)
      : items_(items),
        schedule_(settings),
        decay_(decay),
        steps_for_item_(settings.is_auto("fold_in_steps") ? most_fold_in_steps
                                                          : settings.integer("fold_in_steps")) {}
  explicit BprFoldIn(const StoredModel& model)
      : BprFoldIn(ItemFactors::open(model).vectors, model.settings, model.decay()) {}

  float fold_in(const Query& query, std::span<float> vector) const override {
    const SparseRow liked = query.positive;
    if (liked.empty()) return 0;
    const std::size_t steps =
        steps_for_item_ * std::clamp<std::size_t>(liked.size(), short_history, 500);
    const std::vector<float> decays = decay_.weights(query);
    Random random(0, "fold-in");
    for (std::size_t step = 0; step < steps; ++step) {
      const std::size_t j = random.below(liked.size());
      const Index chosen = liked.indices[j];
      const std::optional<Index> other = draw_other(liked, items_.rows, random);
      if (!other) continue;
      const kernels::LearningRate rate = schedule_.at(step, steps);
      const float gain =
          decays[j] * rate.step * misranking_probability(vector, items_, chosen, *other);
      const std::span<const float> toward = items_.row(chosen);
      const std::span<const float> away = items_.row(*other);
      for (std::size_t k = 0; k < vector.size(); ++k) {
        vector[k] = rate.keep * vector[k] + gain * (toward[k] - away[k]);
      }
    }
    return 0;
  }

 private:
  MatrixView items_;
  Schedule schedule_;
  Decay decay_;
  std::size_t steps_for_item_;
};

class BprTrainer final : public Trainer {
 public:
  BprTrainer(const Settings& settings, const TrainingData& data, const Context& context)
      : Trainer(settings, data, context),
        chosen_(data.positives(settings)),
        grid_(chosen_),
        factors_{.users = start(row_sizes(chosen_), "user factors"),
                 .items = start(data.positive_counts(settings).by_item, "item factors")} {}

  double run_epoch(std::size_t epoch) override {
    const kernels::LearningRate rate = Schedule(settings_).at(epoch, settings_.integer("epochs"));
    return grid_.sweep(Random(context_.seed, "preferences").at(epoch), context_,
                       [&](std::span<const kernels::Preference> cell) {
                         return kernels::descend_preferences(factors_.users, factors_.items, rate,
                                                             cell);
                       });
  }

  /// The expected number of wrong orders, against the same random items in every epoch.
  double validation_loss(const TrainingData& held_out) override {
    const SparseMatrix held = held_out.positives(settings_);
    const Random streams(context_.seed, "validation items");
    return parallel_sum<double>(context_, held.rows, row_grain(held), [&](Block block) {
      double sum = 0;
      for (Index user = block.begin; user < block.end; ++user) {
        Random random = streams.at(user);
        for (const Index item : held.row(user).indices) {
          const std::optional<Index> other = draw_other(chosen_.row(user), held.columns, random);
          if (other)
            sum += misranking_probability(factors_.users.row(user), factors_.items, item, *other);
        }
      }
      return sum;
    });
  }

  // Descent leaves each user at a random point near the best. This is the one that a history finds.
  Arrays finish() override {
    fold_in_users(BprFoldIn(factors_.items, settings_, data_.decay(settings_)), data_, context_,
                  factors_);
    factors_.user_biases.clear();
    return store_factors(std::move(factors_), context_);
  }

 private:
  Matrix start(std::span<const Index> counts, std::string_view purpose) const {
    return random_factors(counts, settings_.integer("rank"), initial_distribution, purpose,
                          context_);
  }

  SparseMatrix chosen_;
  PreferenceGrid grid_;
  Factors factors_;
};

// Small data gains from more epochs, and can afford them.
void resolve(Settings& settings, const TrainingData& data) {
  settings.resolve("epochs", std::clamp(6e4 / std::sqrt(data.all().size()), 30.0, 200.0));
  // Folding in all the users then takes about a third of the steps of training.
  const Shape shape = data.all_counts().shape;
  const double affordable =
      settings.real("epochs") * shape.entries / (3 * (shape.entries + short_history * shape.users));
  settings.resolve("fold_in_steps", std::clamp<double>(affordable, 4, most_fold_in_steps));
}

double memory(const Settings& settings, const TrainingData& data) {
  const Sizes n(data, settings);
  // The cells of preferences grow by doubling.
  return n.by_user() + n.factors(settings.real("rank")) +
         1.5 * sizeof(kernels::Preference) * n.entries + (8 + n.threads) * n.items;
}

}  // namespace

ModelDefinition definition() {
  return {.name = "bpr",
          .summary = "Factors that put a user's items above random others",
          .task = Task::lists,
          .decays = true,
          .parameters = with_epoch_parameters(
              "auto", {rank_parameter("64", log_range(16, 256)),
                       {.name = "reg",
                        .domain = reals(0, 1e30),
                        .default_value = "0.015",
                        .search = log_range(0.001, 0.1),
                        .help = "penalty on the three vectors of each example"},
                       {.name = "step",
                        .domain = positive_reals(1e30),
                        .default_value = "0.15",
                        .search = log_range(0.02, 0.3),
                        .help = "first learning rate, which falls to 0"},
                       {.name = "fold_in_steps",
                        .domain = integers(1, 1000),
                        .default_value = "auto",
                        .help = "steps for each item of a history, which find a user's vector"},
                       learn_parameter("all")}),
          .resolve = resolve,
          .memory = memory,
          .train = train_by_epochs<BprTrainer>,
          .open = open_with_fold_in<BprFoldIn>};
}

}  // namespace sparserec::models::bpr
