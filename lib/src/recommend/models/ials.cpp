// ials: alternating least squares for implicit feedback (Hu, Koren and Volinsky 2008), in the form
// of Rendle, Krichene, Zhang and Koren (2022).
//
//   score      s_ui = p_u · q_i
//   objective  Σ_positives c_ui (1 − s_ui)² + α Σ_all pairs s_ui² + Σ λ_u |p_u|² + Σ λ_i |q_i|²,
//              with c_ui = 1 + κ log(count), λ_u = λ (Σ_i c_ui + α · items)^ν, and λ_i likewise
//   cost       O(positives × rank × steps + rows × rank²) an epoch

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/all_reduce.hpp"
#include "kernels/vector.hpp"
#include "linalg/products.hpp"
#include "linalg/subspace.hpp"
#include "recommend/models/typical_count.hpp"
#include "recommend/training/alternating.hpp"
#include "recommend/training/random_factors.hpp"

namespace sparserec {
namespace {

Objective objective(const Settings& settings) {
  return {.pair_weight = settings.real("unobserved"),
          .penalties = {.vector = {settings.real("reg"), settings.real("reg_exponent")}},
          .has_confidence = settings.real("confidence") > 0};
}

/// A count below 1 is still one interaction.
float weight_of(double confidence, float count) {
  return confidence > 0 && count > 1 ? 1 + static_cast<float>(confidence) * std::log(count) : 1;
}

SparseMatrix weighed_positives(const Settings& settings, const TrainingData& data) {
  SparseMatrix positives = data.positives(settings);
  const double confidence = settings.real("confidence");
  for_each_entry(positives, data.context(), [&](Index /*user*/, Offset at) {
    positives.values[at] = weight_of(confidence, positives.values[at]);
  });
  return positives;
}

/// Of the positives' weights, which are all 1 on explicit data.
double mean_weight(double confidence, const TrainingData& data, const Shape& positives) {
  if (data.interpretation().is_explicit()) return 1;
  const std::span<const float> counts = data.all().matrix().values;
  const auto total = parallel_sum<double>(data.context(), counts.size(), 1 << 16, [&](Block block) {
    double sum = 0;
    for (const float count : counts.subspan(block.begin, block.size()))
      sum += weight_of(confidence, count);
    return sum;
  });
  return std::max(1.0, sum_over_ranks(data.context(), total) / positives.entries);
}

/// A disconnected group with Σ c² below λ_u λ_i has its minimum at 0, which training would only
/// approach. Its items start there and stay, so that its users get the fallback and not noise.
Factors start(SparseView positives, const Settings& settings, const Context& context) {
  const std::vector<Index> groups = column_components(positives, context);
  std::vector<double> squares(positives.columns);
  std::vector<double> user_squares(positives.rows);
  parallel_for(context, positives.rows, row_grain(positives), [&](Block block) {
    for (Index user = block.begin; user < block.end; ++user) {
      const std::span<const float> weights = positives.row(user).values;
      user_squares[user] = std::inner_product(weights.begin(), weights.end(), weights.begin(), 0.0);
    }
  });
  for (Index user = 0; user < positives.rows; ++user) {
    const SparseRow row = positives.row(user);
    if (!row.empty()) squares[groups[row.indices.front()]] += user_squares[user];
  }
  all_reduce(context, squares);
  const Shape shape = count_entries(positives, context).shape;
  const Objective terms = objective(settings);
  const double least = double{terms.penalties.vector.at(terms.pair_weight * shape.items)} *
                       terms.penalties.vector.at(terms.pair_weight * shape.users);
  std::vector<Index> moves(positives.columns);
  for (Index item = 0; item < positives.columns; ++item)
    moves[item] = squares[groups[item]] > least;

  const std::size_t rank = settings.integer("rank");
  return {.items = random_factors(moves, rank, {.deviation = 1 / std::sqrt(rank)},
                                  Random(context.seed, "item factors"), context)};
}

class ImplicitFoldIn final : public FoldIn {
 public:
  ImplicitFoldIn(const Settings& settings, const FixedSide& items)
      : objective_(objective(settings)), confidence_(settings.real("confidence")), items_(items) {}

  float fold_in(const Query& query, std::span<float> vector) const override {
    const std::vector<float> weights = confidences(query);
    RowSolver solver(objective_, items_);
    solver.pose({query.positive.indices, weights});
    // Unequal weights hide more error behind a residual. Past so many steps, Cholesky costs less.
    const kernels::Stopping stopping{16 + vector.size() / 8, confidence_ > 0 ? 1e-5F : 1e-4F};
    if (!solver.improve(stopping)) solver.solve();
    std::ranges::copy(solver.unknowns(), vector.begin());
    return 0;
  }

  // q_i · p_u = Σ_j c_uj (A⁻¹ q_i) · q_j
  std::optional<std::vector<Explanation::Term>> terms(const Query& query,
                                                      Index item) const override {
    const MatrixView vectors = items_.factors.vectors;
    const std::vector<float> weights = confidences(query);
    RowSolver solver(objective_, items_);
    solver.pose({query.positive.indices, weights});
    std::vector<float> z(vectors.row(item).begin(), vectors.row(item).end());
    solver.solve().solve(z);
    std::vector<Explanation::Term> terms;
    for (std::size_t j = 0; j < weights.size(); ++j) {
      const Index other = query.positive.indices[j];
      terms.push_back({other, weights[j] * kernels::dot(z, vectors.row(other))});
    }
    return terms;
  }

 private:
  std::vector<float> confidences(const Query& query) const {
    std::vector<float> weights(query.positive.values.begin(), query.positive.values.end());
    for (float& weight : weights) weight = weight_of(confidence_, weight);
    return weights;
  }

  Objective objective_;
  double confidence_;
  FixedSide items_;
};

/// Σ s_ui^power over the entries.
double sum_scores(const Factors& factors, SparseView entries, int power, const Context& context) {
  return parallel_sum<double>(context, entries.rows, row_grain(entries), [&](Block block) {
    double sum = 0;
    for (Index user = block.begin; user < block.end; ++user) {
      for (const Index item : entries.row(user).indices) {
        sum += std::pow(kernels::dot(factors.users.row(user), factors.items.row(item)), power);
      }
    }
    return sum;
  });
}

class ImplicitTrainer final : public Trainer {
 public:
  ImplicitTrainer(const Settings& settings, const TrainingData& data, const Context& context)
      : settings_(settings),
        data_(data),
        context_(context),
        positives_(weighed_positives(settings, data)),
        least_squares_(positives_, objective(settings), start(positives_, settings, context),
                       settings, context) {}

  double run_epoch(std::size_t /*epoch*/) override { return least_squares_.run_epoch(); }

  /// Falls as the cosine rises between the scores and the held-out positives, over the pairs that
  /// were not trained on. Like a list, it does not depend on the scale of the scores.
  double validation_loss(const TrainingData& held_out) override {
    const FixedSide items = least_squares_.fix_items();
    const Factors& factors = least_squares_.factors();
    const Matrix users = gram(factors.users, context_);
    double squares = -sum_scores(factors, positives_, 2, context_);
    for (std::size_t c = 0; c < users.rows(); ++c) squares += users(c, c) * items.eigenvalues[c];
    squares = sum_over_ranks(context_, squares);
    const double overlap =
        sum_over_ranks(context_, sum_scores(factors, held_out.positives(settings_), 1, context_));
    return squares > 0 ? -overlap / std::sqrt(squares) : 0;
  }

  Arrays finish() override {
    const FixedSide items = least_squares_.fix_items();
    Factors& factors = least_squares_.factors();
    fold_in_users(ImplicitFoldIn(settings_, items), data_, context_, factors);
    factors.user_biases.clear();
    Arrays arrays = store_factors(std::move(factors), context_);
    arrays.put_number("trained_items", items.rows);
    arrays.put("eigenvalues", std::vector(items.eigenvalues.begin(), items.eigenvalues.end()));
    arrays.put("typical_squares", std::vector(items.typical.begin(), items.typical.end()));
    return arrays;
  }

 private:
  const Settings& settings_;
  const TrainingData& data_;
  const Context& context_;
  SparseMatrix positives_;
  AlternatingLeastSquares least_squares_;
};

/// The penalty acts as a threshold √(λ_u λ_i) on the singular values of the positives, so the rule
/// chooses that threshold, and λ follows from it whatever α and ν are.
void resolve(Settings& settings, const TrainingData& data) {
  Shape shape = data.positive_shape(settings);
  if (shape.entries == 0) shape = count_entries(data.all().matrix(), data.context()).shape;
  const double weight = mean_weight(settings.real("confidence"), data, shape);

  settings.resolve("rank", 32 * std::clamp(std::round(std::sqrt(shape.entries) / 160), 1.0, 6.0));
  settings.resolve("unobserved", 1.6 * weight * std::sqrt(shape.density()));
  const double side = std::sqrt(shape.users * shape.items);
  const double count = typical_count(shape);
  const double row_weight = weight * count + settings.real("unobserved") * side;
  settings.resolve(
      "reg", 2 * weight * std::cbrt(count) / std::pow(row_weight, settings.real("reg_exponent")));
}

std::unique_ptr<Scorer> open(const StoredModel& model) {
  const ItemFactors factors = ItemFactors::open(model);
  const FixedSide items{factors, model.arrays.number("trained_items"),
                        model.arrays.vector<float>("eigenvalues", factors.vectors.columns),
                        model.arrays.vector<float>("typical_squares", factors.vectors.columns)};
  return factor_scorer(model, std::make_unique<ImplicitFoldIn>(model.settings, items),
                       UserVectors::folded_in);
}

}  // namespace

ModelDefinition ials_model() {
  return {.name = "ials",
          .summary = "Factors for lists, by alternating least squares over all pairs",
          .task = Task::lists,
          .parameters = with_alternating_parameters(
              "8", {{.name = "rank",
                     .domain = integers(1, 4096),
                     .default_value = "auto",
                     .search = log_range(16, 256),
                     .help = "factors for each user and item; auto grows with the data, up to 192"},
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
                    {.name = "reg_exponent",
                     .domain = reals(0, 1),
                     .default_value = "1",
                     .help = "the penalty grows as a row's total weight to this power"},
                    {.name = "confidence",
                     .domain = reals(0, 1e4),
                     .default_value = "0",
                     .help = "a positive weighs 1 + confidence × log(count)"},
                    learn_parameter("liked")}),
          .resolve = resolve,
          .memory = alternating_memory,
          .train = train_by_epochs<ImplicitTrainer>,
          .open = open};
}

}  // namespace sparserec
