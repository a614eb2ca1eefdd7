// classic-svd: the textbook's estimate with items compared in the space of a truncated SVD
// (Harrington 2012, chapter 14).
//
//   predictor  r_ui = Σ_j s_ij r_uj / Σ_j s_ij over all the items j that u has rated
//   s_ij       between rows of V, where the raw, zero-filled ratings are about U Σ Vᵀ:
//              1 / (1 + distance), ½ + ½ cos, or ½ + ½ r, taken as 1 below rank 3
//   cost       a truncated SVD; O(rank × history) for each prediction

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "linalg/subspace.hpp"
#include "linalg/truncated_svd.hpp"
#include "recommend/outliers.hpp"
#include "recommend/scorers/weighted_mean.hpp"
#include "recommend/sizes.hpp"
#include "recommend/svd_solver.hpp"

namespace sparserec::models::classic_svd {
namespace {

/// The columns of V have length 1, so a row shorter than this is rounding error with no direction.
constexpr double negligible_length = 1e-8;

class ClassicSvdScorer final : public WeightedMeanScorer {
 public:
  explicit ClassicSvdScorer(const StoredModel& model)
      : WeightedMeanScorer(model),
        vectors_(model.rows(Per::item, "item.factors")),
        is_euclidean_(model.settings.text("similarity") == "euclidean") {}

 private:
  SparseRow similarities(Index item, std::span<const Index> others,
                         std::vector<float>& scratch) const override {
    scratch.resize(others.size());
    std::ranges::transform(others, scratch.begin(),
                           [&](Index other) { return similarity(item, other); });
    return {others, scratch};
  }

  float similarity(Index i, Index j) const {
    float sum = 0;
    for (std::size_t k = 0; k < vectors_.columns; ++k) {
      const float x = vectors_(i, k);
      const float y = vectors_(j, k);
      sum += is_euclidean_ ? (x - y) * (x - y) : x * y;
    }
    return is_euclidean_ ? 1 / (1 + std::sqrt(sum)) : std::clamp(0.5F + 0.5F * sum, 0.0F, 1.0F);
  }

  MatrixView vectors_;
  bool is_euclidean_;
};

/// Turns a row of V into one whose dot products are cosines, or correlations.
void normalize(std::span<float> vector, bool correlation) {
  if (correlation && vector.size() < 3) {
    std::ranges::fill(vector, 1);
  } else if (correlation) {
    const double mean = std::accumulate(vector.begin(), vector.end(), 0.0) / vector.size();
    for (float& x : vector) x = static_cast<float>(x - mean);
  }
  double squares = 0;
  for (const double x : vector) squares += x * x;
  const double length = std::sqrt(squares);
  for (float& x : vector) x = length > negligible_length ? static_cast<float>(x / length) : 0;
}

void resolve(Settings& settings, const TrainingData& /*data*/) { resolve_svd_solver(settings); }

Arrays train(const Settings& settings, const TrainingData& data, const Context& context) {
  const SparseOperator ratings(data.rated().matrix(), context);
  const SvdFactors svd =
      truncated_svd(ratings, {.rank = settings.integer("rank"), .solver = svd_solver(settings)},
                    holding(context, Sizes(data).by_item()));
  // Past the matrix's own rank the vectors are arbitrary, and would tell identical items apart.
  const std::size_t rank = std::ranges::count_if(svd.values, [](double x) { return x > 0; });

  const std::string& similarity = settings.text("similarity");
  Matrix vectors(data.items(), std::max<std::size_t>(rank, 1));
  for (Index item = 0; item < data.items(); ++item) {
    std::ranges::copy(svd.right.row(item).first(rank), vectors.row(item).begin());
    if (similarity == "euclidean") continue;
    normalize(vectors.row(item).first(vectors.columns()), similarity == "pearson");
  }
  Arrays arrays;
  arrays.put("item.factors", std::move(vectors));
  return arrays;
}

double memory(const Settings& settings, const TrainingData& data) {
  const Sizes n(data);
  return svd_memory(n.users, n.items, n.entries, settings.real("rank"));
}

}  // namespace

ModelDefinition definition() {
  return {.name = "classic-svd",
          .summary = "The textbook's weighted mean, with items compared after an SVD, for study",
          .task = Task::ratings,
          .explains = Explains::everyone,
          .parameters = {classic_similarity_parameter(),
                         rank_parameter("4", log_range(2, 100),
                                        "singular vectors in which items are compared"),
                         svd_solver_parameter(), max_history_parameter()},
          .resolve = resolve,
          .memory = memory,
          .train = train,
          .open = open_as<ClassicSvdScorer>};
}

}  // namespace sparserec::models::classic_svd
