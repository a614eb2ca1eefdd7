// classic-knn: the textbook's item-based estimate (Harrington 2012, chapter 14).
//
//   predictor  r_ui = Σ_j s_ij r_uj / Σ_j s_ij over all the items j that u has rated
//   s_ij       over the users who rated both, and 0 if there are none: 1 / (1 + distance),
//              ½ + ½ cos, or ½ + ½ r, where Pearson's r is taken as 1 below three such users
//   cost       O(Σ_u count_u²) time, and memory for each pair of items with a common rater

#include <algorithm>
#include <utility>

#include "linalg/csr.hpp"
#include "recommend/outliers.hpp"
#include "recommend/scorers/weighted_mean.hpp"
#include "recommend/sizes.hpp"
#include "similarity/caps.hpp"
#include "similarity/neighbors.hpp"

namespace sparserec::models::classic_knn {
namespace {

class ClassicKnnScorer final : public WeightedMeanScorer {
 public:
  explicit ClassicKnnScorer(const StoredModel& model)
      : WeightedMeanScorer(model), pairs_(model.weights("neighbors")) {}

 private:
  SparseRow similarities(Index item, std::span<const Index> /*others*/,
                         std::vector<float>& /*scratch*/) const override {
    return pairs_.row(item);
  }

  SparseView pairs_;
};

Measure classic_measure(const std::string& name) {
  if (name == "cosine") return {Measure::Kind::overlap_cosine};
  if (name == "euclidean") return {Measure::Kind::euclidean};
  return {Measure::Kind::pearson, {.min_overlap = 3, .scant_score = 1}};
}

Arrays train(const Settings& settings, const TrainingData& data, const Context& context) {
  const Measure measure = classic_measure(settings.text("similarity"));
  SparseMatrix pairs = column_neighbors(cap_entries(data.rated().matrix(), max_history(settings)),
                                        measure, {data.items(), TopK::any_score}, context);
  if (measure.kind != Measure::Kind::euclidean) {
    for (float& similarity : pairs.values) similarity = 0.5F + 0.5F * similarity;
  }
  Arrays arrays;
  arrays.put("neighbors", std::move(pairs));
  return arrays;
}

double memory(const Settings& settings, const TrainingData& data) {
  return neighbors_memory(Sizes(data), rated_product(settings, data, data.items()), data.items(),
                          classic_measure(settings.text("similarity")), settings, data);
}

}  // namespace

ModelDefinition definition() {
  return {.name = "classic-knn",
          .summary = "The textbook's similarity-weighted mean of a user's ratings, for study",
          .task = Task::ratings,
          .explains = Explains::everyone,
          .parameters = {classic_similarity_parameter(), max_history_parameter()},
          .memory = memory,
          .train = train,
          .open = open_as<ClassicKnnScorer>};
}

}  // namespace sparserec::models::classic_knn
