// pure-svd: a history's projection on the top singular vectors of who has what (Cremonesi, Koren
// and Turrin 2010). Scaling the columns first (Nikolakopoulos et al. 2019) leaves more of the rank
// to the less popular items.
//
//   score      s_u = r_u V W Vᵀ, with R D^−scaling ≈ U Σ Vᵀ, R binary and D its items' counts.
//              W is the identity, unless the vectors are shrunk
//   objective  ‖R D^−scaling − U Σ Vᵀ‖² over all cells
//   cost       O(entries × rank + min(users, items) × rank²)

#include "recommend/models/pure_svd.hpp"

#include <algorithm>
#include <cmath>

#include "linalg/csr.hpp"
#include "linalg/subspace.hpp"
#include "recommend/scorers/projection_fold_in.hpp"
#include "recommend/sizes.hpp"
#include "recommend/svd_solver.hpp"

namespace sparserec::models::pure_svd {
namespace {

void resolve(Settings& settings, const TrainingData& data) {
  settings.resolve("shrink", settings.is_auto("rank") ? "true" : "false");
  resolve_projection(settings, data);
}

/// A dominant item takes a vector to itself, and a projection then scores it only for those who
/// have it. So a vector is weighted by the share of its σ² that comes from pairs of items, and
/// not from the diagonal d of the Gram matrix; and by its strength, since the weak are mostly
/// noise:
///   w_k = (1 − Σ_i d_i v_ik² / σ_k²) √(σ_k / σ_1).
/// V becomes V √W.
void shrink(SvdFactors& svd, std::span<const double> d) {
  std::vector<double> diagonal(svd.values.size());
  for (Index item = 0; item < d.size(); ++item) {
    for (std::size_t k = 0; k < diagonal.size(); ++k) {
      diagonal[k] += d[item] * svd.right(item, k) * svd.right(item, k);
    }
  }
  std::vector<float> roots(diagonal.size());
  for (std::size_t k = 0; k < roots.size(); ++k) {
    const double sigma = svd.values[k];
    if (sigma * sigma <= diagonal[k]) continue;
    const double weight = (1 - diagonal[k] / (sigma * sigma)) * std::sqrt(sigma / svd.values[0]);
    roots[k] = static_cast<float>(std::sqrt(weight));
  }
  for (Index item = 0; item < d.size(); ++item) {
    for (std::size_t k = 0; k < roots.size(); ++k) svd.right(item, k) *= roots[k];
  }
}

double memory(const Settings& settings, const TrainingData& data) {
  const Sizes n(data, settings);
  const double rank = settings.real("rank");
  return n.by_user() + std::max(svd_memory(n.users, n.items, n.entries, rank),
                                n.factors(std::min({rank, n.users, n.items})));
}

Arrays train(const Settings& settings, const TrainingData& data, const Context& context) {
  const SparseMatrix matrix = scaled_positives(settings, data, context);
  const SvdRequest request{.rank = settings.integer("rank"), .solver = svd_solver(settings)};
  SvdFactors svd =
      row_space(matrix, request, holding(context, sparse_bytes(matrix.rows, matrix.entries())),
                data.svd_memo());
  if (settings.flag("shrink")) {
    shrink(svd, sum_by_column(matrix, context, 2));
  }
  Factors factors{.items = std::move(svd.right)};
  fold_in_users(*projection_fold_in(factors.items, factors.items, data.decay(settings)), data,
                context, factors);
  return store_factors(std::move(factors), context);
}

std::unique_ptr<Scorer> open(const StoredModel& model) {
  const MatrixView items = ItemFactors::open(model).vectors;
  return factor_scorer(model, projection_fold_in(items, items, model.decay()));
}

}  // namespace

SparseMatrix scaled_positives(const Settings& settings, const TrainingData& data,
                              const Context& context) {
  SparseMatrix matrix = data.positives(settings);
  const double scaling = settings.real("scaling");
  const auto scale = [&](Index count) -> float { return std::pow(count, -scaling); };
  const std::vector<float> scales = mapped(data.positive_counts(settings).by_item, scale);
  for_each_entry(matrix, context, [&](Index /*user*/, Offset at) {
    matrix.values[at] *= scales[matrix.indices[at]];
  });
  return matrix;
}

std::vector<Parameter> projection_parameters() {
  return {rank_parameter("auto", log_range(4, 512), "singular vectors to keep"),
          {.name = "scaling",
           .domain = reals(0, 1),
           .default_value = "0",
           .search = linear_range(0, 0.5),
           .help = "divides each item's column by its count to this power"},
          learn_parameter("all"),
          svd_solver_parameter()};
}

void resolve_projection(Settings& settings, const TrainingData& data) {
  resolve_svd_solver(settings);
  const Shape shape = data.all_counts().shape;
  settings.resolve("rank", std::min(0.7 * std::sqrt(std::min(shape.users, shape.items)), 128.0));
}

ModelDefinition definition() {
  std::vector<Parameter> parameters = projection_parameters();
  parameters.push_back({.name = "shrink",
                        .domain = true_or_false(),
                        .default_value = "auto",
                        .help = "weight down the vectors that are weak or stand for one item; "
                                "auto is true unless rank is given"});
  return {.name = "pure-svd",
          .summary = "A truncated SVD of who has what: good lists, quick to fit and to serve",
          .task = Task::lists,
          .explains = Explains::everyone,
          .scales_out = true,
          .decays = true,
          .parameters = std::move(parameters),
          .resolve = resolve,
          .memory = memory,
          .train = train,
          .open = open};
}

}  // namespace sparserec::models::pure_svd
