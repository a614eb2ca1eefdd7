// ials: alternating least squares for implicit feedback (Hu, Koren and Volinsky 2008), in the form
// of Rendle, Krichene, Zhang and Koren (2022).
//
//   score      s_ui = p_u · q_i
//   objective  Σ_positives c_ui (1 − s_ui)² + α Σ_all pairs s_ui² + Σ λ_u |p_u|² + Σ λ_i |q_i|²,
//              with c_ui = 1 + κ log(count), λ_u = λ (Σ_i c_ui + α · items)^ν, and λ_i likewise
//   cost       O(positives × rank × steps + rows × rank²) an epoch

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/loops.hpp"
#include "kernels/vector.hpp"
#include "recommend/decay.hpp"
#include "recommend/sizes.hpp"
#include "recommend/training/implicit_als.hpp"
#include "recommend/training/random_factors.hpp"

namespace sparserec::models::ials {
namespace {

Objective objective(const Settings& settings) {
  return {.pair_weight = settings.real("unobserved"),
          .penalties = {.vector = {settings.real("reg"), settings.real("reg_exponent")}},
          .has_confidence = settings.real("confidence") > 0 || is_decaying(settings)};
}

/// c = 1 + κ log(count). A count below 1 is still one interaction.
struct Confidence {
  double kappa = 0;

  float operator()(float count) const {
    return kappa > 0 && count > 1 ? 1 + static_cast<float>(kappa) * std::log(count) : 1;
  }
};

Confidence confidence(const Settings& settings) { return {settings.real("confidence")}; }

/// Items that cannot be learnt start and stay at 0, so their users get the fallback and not noise.
Factors start(SparseView confidences, const Settings& settings, const TrainingData& data,
              const Context& context) {
  const std::vector<Index> learnable = learnable_items(
      confidences, data.positive_counts(settings).shape, objective(settings), context);
  const std::size_t rank = settings.integer("rank");
  return {.items = random_factors(learnable, rank, {.deviation = 1 / std::sqrt(rank)},
                                  "item factors", context)};
}

class ImplicitFoldIn final : public FoldIn {
 public:
  /// It keeps the views in `items`.
  ImplicitFoldIn(const Settings& settings, Decay decay, const FixedSide& items)
      : objective_(objective(settings)),
        confidence_(confidence(settings)),
        decay_(decay),
        items_(items) {}

  float fold_in(const Query& query, std::span<float> vector) const override {
    const std::vector<float> weights = confidences(query);
    RowSolver solver(objective_, items_);
    solver.set_up({query.positive.indices, weights});
    // Unequal weights hide more error behind a residual. Past so many steps, Cholesky costs less.
    const kernels::Stopping stopping{16 + vector.size() / 8,
                                     objective_.has_confidence ? 1e-5F : 1e-4F};
    if (!solver.improve(stopping)) solver.solve();
    std::ranges::copy(solver.unknowns(), vector.begin());
    return 0;
  }

  // q_i · p_u = Σ_j c_uj (A⁻¹ q_i) · q_j
  std::optional<Terms> terms(const Query& query, Index item) const override {
    const MatrixView vectors = items_.factors.vectors;
    const std::vector<float> weights = confidences(query);
    RowSolver solver(objective_, items_);
    solver.set_up({query.positive.indices, weights});
    std::vector<float> z(vectors.row(item).begin(), vectors.row(item).end());
    solver.solve().solve(z);
    Terms terms;
    for (std::size_t j = 0; j < weights.size(); ++j) {
      const Index other = query.positive.indices[j];
      terms.push_back({other, weights[j] * kernels::dot(z, vectors.row(other))});
    }
    return terms;
  }

 private:
  std::vector<float> confidences(const Query& query) const {
    std::vector<float> weights = decay_.weights(query);
    for (std::size_t j = 0; j < weights.size(); ++j)
      weights[j] *= confidence_(query.positive.values[j]);
    return weights;
  }

  Objective objective_;
  Confidence confidence_;
  Decay decay_;
  FixedSide items_;
};

class IalsTrainer final : public Trainer {
 public:
  IalsTrainer(const Settings& settings, const TrainingData& data, const Context& context)
      : Trainer(settings, data, context),
        confidences_(data.positives(settings, confidence(settings))),
        least_squares_(confidences_, objective(settings),
                       start(confidences_, settings, data, context), settings, context) {}

  double run_epoch(std::size_t /*epoch*/) override { return least_squares_.run_epoch(); }

  double validation_loss(const TrainingData& held_out) override {
    return ranking_loss(least_squares_, confidences_, held_out.positives(settings_), context_);
  }

  Arrays finish() override {
    const FixedSide items = least_squares_.fix_items();
    Factors& factors = least_squares_.factors();
    fold_in_users(ImplicitFoldIn(settings_, data_.decay(settings_), items), data_, context_,
                  factors);
    factors.user_biases.clear();
    Arrays arrays = store_factors(std::move(factors), context_);
    arrays.put_number("trained_items", items.rows);
    arrays.put("eigenvalues", std::vector(items.eigenvalues.begin(), items.eigenvalues.end()));
    arrays.put("typical_squares",
               std::vector(items.mean_squares.begin(), items.mean_squares.end()));
    return arrays;
  }

 private:
  SparseMatrix confidences_;
  AlternatingLeastSquares least_squares_;
};

double mean_confidence(const Settings& settings, const TrainingData& data) {
  if (data.interpretation().is_explicit()) return 1;
  return sum_values(data.all().matrix(), data.context(), confidence(settings)) /
         data.all_counts().shape.entries;
}

/// The penalty acts as a threshold √(λ_u λ_i) on the singular values of the positives, so the rule
/// chooses that threshold, and λ follows from it whatever α and ν are.
void resolve(Settings& settings, const TrainingData& data) {
  Shape shape = data.positive_counts(settings).shape;
  if (shape.entries == 0) shape = data.all_counts().shape;
  const double weight = mean_confidence(settings, data) * data.mean_decay(settings);

  settings.resolve("rank", 32 * std::clamp(std::round(std::sqrt(shape.entries) / 160), 1.0, 6.0));
  settings.resolve("unobserved", 1.6 * weight * std::sqrt(shape.density()));
  const double side = std::sqrt(shape.users * shape.items);
  const double count = shape.typical_count();
  const double row_weight = weight * count + settings.real("unobserved") * side;
  settings.resolve(
      "reg", 2 * weight * std::cbrt(count) / std::pow(row_weight, settings.real("reg_exponent")));
}

std::unique_ptr<Scorer> open(const StoredModel& model) {
  const ItemFactors factors = ItemFactors::open(model);
  const FixedSide items{factors, model.arrays.number("trained_items"),
                        model.arrays.vector<float>("eigenvalues", factors.vectors.columns),
                        model.arrays.vector<float>("typical_squares", factors.vectors.columns)};
  return factor_scorer(model,
                       std::make_unique<ImplicitFoldIn>(model.settings, model.decay(), items));
}

double memory(const Settings& settings, const TrainingData& data) {
  return alternating_memory(settings, data) + Sizes(data, settings).by_user();
}

}  // namespace

ModelDefinition definition() {
  return {
      .name = "ials",
      .summary = "Factors for lists, by alternating least squares over all pairs",
      .task = Task::lists,
      .explains = Explains::everyone,
      .scales_out = true,
      .scale_out_solver = "cg",
      .decays = true,
      .parameters = with_alternating_parameters(
          "8",
          {rank_parameter("auto", log_range(16, 256),
                          "factors for each user and item; auto grows with the data, up to 192"),
           {.name = "unobserved",
            .domain = positive_reals(1e6),
            .default_value = "auto",
            .search = log_range(0.003, 1),
            .help = "weight that draws every score to 0, against 1 for a positive"},
           {.name = "reg",
            .domain = positive_reals(1e12),
            .default_value = "auto",
            .search = log_range(0.001, 0.1),
            .help = "penalty on a vector; auto suits the data and the other settings"},
           reg_exponent_parameter("1", "the penalty grows as a row's total weight to this power"),
           {.name = "confidence",
            .domain = reals(0, 1e4),
            .default_value = "0",
            .help = "a positive weighs 1 + confidence × log(count)"},
           learn_parameter("liked")}),
      .uses_counts = [](const Settings& settings) { return settings.real("confidence") > 0; },
      .resolve = resolve,
      .memory = memory,
      .train = train_by_epochs<IalsTrainer>,
      .open = open};
}

}  // namespace sparserec::models::ials
