// svd: the baseline, plus the truncated SVD of what it leaves (after Sarwar et al. 2000). A missing
// rating counts as a residual of 0, which shrinks the estimates where ratings are few.
//
//   predictor  r_u = b_u + e_u V Vᵀ, with E ≈ U Σ Vᵀ the residuals r_ui − b_ui
//   objective  ‖E − U Σ Vᵀ‖² over all cells
//   cost       O(ratings × rank + min(users, items) × rank²)

#include <algorithm>
#include <cmath>

#include "linalg/subspace.hpp"
#include "recommend/model_definition.hpp"
#include "recommend/scorers/projection_fold_in.hpp"
#include "recommend/sizes.hpp"
#include "recommend/svd_solver.hpp"

namespace sparserec::models::svd {
namespace {

bool is_by_energy(const Settings& settings) { return settings.text("energy") != "none"; }

void resolve(Settings& settings, const TrainingData& data) {
  resolve_svd_solver(settings);
  const Shape& shape = data.shape();
  const double most = std::min(shape.users, shape.items);
  const double by_size = std::min(0.7 * std::pow(shape.entries, 0.25), std::sqrt(most));
  settings.resolve("rank", is_by_energy(settings) ? most : by_size);
}

/// Under a share of energy the rank is only a cap, and the SVD watches its own memory.
double memory(const Settings& settings, const TrainingData& data) {
  const Sizes n(data);
  const double rank = is_by_energy(settings) ? 1 : settings.real("rank");
  return sizeof(float) * n.entries + std::max(svd_memory(n.users, n.items, n.entries, rank),
                                              n.factors(std::min({rank, n.users, n.items})));
}

Arrays train(const Settings& settings, const TrainingData& data, const Context& context) {
  const SparseView ratings = data.rated().matrix();
  const Biases& biases = data.biases();
  const std::vector<float> errors = residuals(ratings, biases, context);
  SvdRequest request{.rank = settings.integer("rank"), .solver = svd_solver(settings)};
  if (is_by_energy(settings)) {
    const auto square = [](double e) { return e * e; };
    request.energy =
        settings.real("energy") * sum_values(ratings.with_values(errors), context, square);
  }
  Factors factors{
      .mean = biases.mean,
      .item_biases = biases.items,
      .items = row_space(ratings.with_values(errors), request,
                         holding(context, sizeof(float) * errors.size()), data.svd_memo())
                   .right};
  fold_in_users(*projection_fold_in(Baseline::of(biases), factors.items), data, context, factors);
  return store_factors(std::move(factors), context);
}

std::unique_ptr<Scorer> open(const StoredModel& model) {
  const Baseline baseline = model.baseline();
  return factor_scorer(model, projection_fold_in(baseline, ItemFactors::open(model).vectors));
}

}  // namespace

ModelDefinition definition() {
  return {.name = "svd",
          .summary = "The baseline plus a truncated SVD of its residuals: quick, and fairly good",
          .task = Task::ratings,
          .explains = Explains::everyone,
          .scales_out = true,
          .parameters = {{.name = "rank",
                          .domain = integers(1, 1e9),
                          .default_value = "auto",
                          .search = log_range(2, 128),
                          .help = "singular vectors to keep; with energy, the most to keep"},
                         {.name = "energy",
                          .domain = positive_reals(1),
                          .default_value = "none",
                          .help = "keep the fewest that hold this share of the squared residuals"},
                         svd_solver_parameter()},
          .resolve = resolve,
          .memory = memory,
          .train = train,
          .open = open};
}

}  // namespace sparserec::models::svd
