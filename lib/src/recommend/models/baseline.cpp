// baseline: a mean, and how far each user and each item stands from it (Koren 2010).
//
//   predictor  r_ui = μ + b_u + b_i
//   objective  Σ (r_ui − μ − b_u − b_i)² + λ_user Σ b_u² + λ_item Σ b_i²
//   cost       O(ratings) an epoch; the exact solver, up to O(min(users, items)³)

#include <algorithm>

#include "base/loops.hpp"
#include "base/random.hpp"
#include "linalg/sparse_cholesky.hpp"
#include "recommend/model_definition.hpp"

namespace sparserec::models::baseline {
namespace {

/// Each rating carries 1/count of its user's and its item's penalty. The step falls to 0.
Biases descend(const TrainingData& data, const BiasOptions& options, double first_step,
               const Context& context) {
  const SparseView ratings = data.rated().matrix();
  Biases biases = zero_biases(ratings, options, context);
  const std::vector<Index>& counts = data.rated_counts().by_item;
  std::vector<Index> users = consecutive(ratings.rows);
  for (std::size_t epoch = 0; epoch < options.sweeps; ++epoch) {
    checkpoint(context, {"baseline", epoch, options.sweeps});
    const double step = first_step * (options.sweeps - epoch) / options.sweeps;
    // The penalty's part of the step is implicit, so no penalty is too large for it.
    const auto update = [&](float& bias, double error, double penalty) {
      bias = static_cast<float>((bias + step * error) / (1 + step * penalty));
    };
    Random(context.seed, "baseline order").at(epoch).shuffle(std::span(users));
    for (const Index user : users) {
      const SparseRow row = ratings.row(user);
      for (std::size_t j = 0; j < row.size(); ++j) {
        const Index item = row.indices[j];
        const double error = row.values[j] - biases.estimate(user, item);
        update(biases.users[user], error, options.user_reg / row.size());
        update(biases.items[item], error, options.item_reg / counts[item]);
      }
    }
  }
  return biases;
}

/// With R the 0/1 pattern of the ratings and D its degrees, the minimum solves
///   ⎡ D_item + λ_item   Rᵀ              ⎤ ⎡ b_item ⎤   ⎡ Σ_u (r_ui − μ) ⎤
///   ⎣ R                 D_user + λ_user ⎦ ⎣ b_user ⎦ = ⎣ Σ_i (r_ui − μ) ⎦
Biases solve_exactly(const TrainingData& data, const BiasOptions& options, const Context& context) {
  const SparseView ratings = data.rated().matrix();
  Biases biases = zero_biases(ratings, options, context);
  const Index size = ratings.columns + ratings.rows;
  SparseMatrix lower{size, size};
  std::vector<double> values;
  const auto end_row = [&](double diagonal) {
    lower.indices.push_back(lower.offsets.size() - 1);
    values.push_back(diagonal);
    lower.offsets.push_back(values.size());
  };
  std::vector<double> sums(size);
  for (const Index count : data.rated_counts().by_item) end_row(count + options.item_reg);
  for (Index user = 0; user < ratings.rows; ++user) {
    const SparseRow row = ratings.row(user);
    for (std::size_t j = 0; j < row.size(); ++j) {
      lower.indices.push_back(row.indices[j]);
      values.push_back(1);
      sums[row.indices[j]] += row.values[j] - biases.mean;
      sums[ratings.columns + user] += row.values[j] - biases.mean;
    }
    end_row(row.size() + options.user_reg);
  }
  SparseCholesky(lower, values, context).solve(sums);
  biases.items.assign(sums.begin(), sums.begin() + ratings.columns);
  biases.users.assign(sums.begin() + ratings.columns, sums.end());
  return biases;
}

void resolve(Settings& settings, const TrainingData& /*data*/) {
  settings.resolve("epochs", settings.text("solver") == "sgd" ? 30 : 10);
}

Arrays train(const Settings& settings, const TrainingData& data, const Context& context) {
  const BiasOptions options{settings.real("user_reg"), settings.real("item_reg"),
                            settings.integer("epochs")};
  const std::string& solver = settings.text("solver");
  Arrays arrays;
  Baseline::store(solver == "als"   ? fit_biases(data.rated().matrix(), options, context)
                  : solver == "sgd" ? descend(data, options, settings.real("step"), context)
                                    : solve_exactly(data, options, context),
                  arrays);
  return arrays;
}

class BiasScorer final : public Scorer {
 public:
  explicit BiasScorer(const StoredModel& model) : baseline_(model.baseline()) {}

  void predict(const Query& query, std::span<const Index> items,
               std::span<float> ratings) const override {
    const double offset = baseline_.offset(query.rated);
    std::ranges::transform(items, ratings.begin(),
                           [&](Index item) { return offset + baseline_.items[item]; });
  }

  void rank(std::span<const Query> queries, std::span<ScoreSink* const> sinks) const override {
    std::vector<float> ratings(baseline_.items.size());
    for (std::size_t q = 0; q < queries.size(); ++q) {
      const double offset = baseline_.offset(queries[q].rated);
      std::ranges::transform(baseline_.items, ratings.begin(), [&](float b) { return offset + b; });
      sinks[q]->offer_run(0, ratings);
    }
  }

  std::optional<Explanation> explain(const Query& query, Index item) const override {
    Explanation explanation{.base = baseline_.mean + baseline_.items[item]};
    const SparseRow rated = query.rated;
    for (std::size_t j = 0; j < rated.size(); ++j) {
      const double share = baseline_.deviation(rated, j) / (baseline_.user_reg + rated.size());
      explanation.terms.push_back({rated.indices[j], share});
    }
    return explanation;
  }

 private:
  Baseline baseline_;
};

}  // namespace

ModelDefinition definition() {
  return {
      .name = "baseline",
      .summary = "The mean with a bias for each user and item: the error to beat",
      .task = Task::ratings,
      .explains = Explains::everyone,
      .scales_out = true,
      .scale_out_solver = "als",
      .parameters = {{.name = "solver",
                      .domain = one_of({"als", "sgd", "exact"}),
                      .default_value = "als",
                      .help = "alternating sweeps, gradient descent, or a sparse Cholesky solve"},
                     {.name = "epochs",
                      .domain = integers(1, 100000),
                      .default_value = "auto",
                      .help = "passes over the ratings: 10 for als, 30 for sgd"},
                     {.name = "user_reg",
                      .domain = reals(0),
                      .default_value = "15",
                      .search = log_range(1, 50),
                      .help = "penalty on users' biases, as a number of ratings"},
                     {.name = "item_reg",
                      .domain = reals(0),
                      .default_value = "10",
                      .search = log_range(1, 50),
                      .help = "penalty on items' biases, as a number of ratings"},
                     {.name = "step",
                      .domain = positive_reals(0.5),
                      .default_value = "0.02",
                      .help = "first learning rate of sgd"}},
      .resolve = resolve,
      .train = train,
      .open = open_as<BiasScorer>};
}

}  // namespace sparserec::models::baseline
