// pure-svd: a history's projection on the top singular vectors of who has what (Cremonesi, Koren
// and Turrin 2010). Scaling the columns first (Nikolakopoulos et al. 2019) leaves more of the rank
// to the less popular items.
//
//   score      s_u = r_u V Vᵀ, with R D^−scaling ≈ U Σ Vᵀ, R binary and D its items' counts
//   objective  ‖R D^−scaling − U Σ Vᵀ‖² over all cells
//   cost       O(entries × rank + min(users, items) × rank²)

#include "recommend/models/pure_svd.hpp"

#include <algorithm>
#include <cmath>

#include "linalg/csr.hpp"
#include "linalg/subspace.hpp"
#include "recommend/scorers/projection_fold_in.hpp"
#include "recommend/sizes.hpp"

namespace sparserec::models::pure_svd {
namespace {

void resolve(Settings& settings, const TrainingData& data) {
  const Shape shape = data.all_counts().shape;
  settings.resolve("rank", std::min(0.7 * std::sqrt(std::min(shape.users, shape.items)), 128.0));
}

double memory(const Settings& settings, const TrainingData& data) {
  const Sizes n(data, settings);
  const double rank = settings.real("rank");
  return n.by_user() + std::max(svd_memory(n.users, n.items, n.entries, rank),
                                n.factors(std::min({rank, n.users, n.items})));
}

Arrays train(const Settings& settings, const TrainingData& data, const Context& context) {
  const SparseMatrix matrix = scaled_positives(settings, data, context);
  Factors factors{
      .items = row_space(matrix, {.rank = settings.integer("rank")}, context, data.svd_memo())};
  fold_in_users(*projection_fold_in(factors.items, factors.items), data, context, factors);
  return store_factors(std::move(factors), context);
}

std::unique_ptr<Scorer> open(const StoredModel& model) {
  const MatrixView items = ItemFactors::open(model).vectors;
  return factor_scorer(model, projection_fold_in(items, items));
}

}  // namespace

SparseMatrix scaled_positives(const Settings& settings, const TrainingData& data,
                              const Context& context) {
  SparseMatrix matrix = data.positives(settings);
  const double scaling = settings.real("scaling");
  const auto scale = [&](Index count) -> float { return std::pow(count, -scaling); };
  const std::vector<float> scales = mapped(data.positive_counts(settings).by_item, scale);
  for_each_entry(matrix, context, [&](Index /*user*/, Offset at) {
    matrix.values[at] = scales[matrix.indices[at]];
  });
  return matrix;
}

ModelDefinition definition() {
  return {.name = "pure-svd",
          .summary = "A truncated SVD of who has what: good lists, quick to fit and to serve",
          .task = Task::lists,
          .explains = Explains::everyone,
          .scales_out = true,
          .parameters = {rank_parameter("auto", log_range(4, 512), "singular vectors to keep"),
                         {.name = "scaling",
                          .domain = reals(0, 1),
                          .default_value = "0",
                          .search = linear_range(0, 0.5),
                          .help = "divides each item's column by its count to this power"},
                         learn_parameter("all")},
          .resolve = resolve,
          .memory = memory,
          .train = train,
          .open = open};
}

}  // namespace sparserec::models::pure_svd
