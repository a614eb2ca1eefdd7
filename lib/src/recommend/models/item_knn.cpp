// item-knn: items that are like those of the history (Sarwar et al. 2001; Deshpande and Karypis
// 2004; Koren 2010).
//
//   predictor  r_ui = c_ui + Σ_j s_ij (r_uj − c_uj) / (reg + Σ_j s_ij), over the k most similar of
//              the stored neighbours j of i that u has rated
//   score      s_ui = Σ_j s_ji over u's positive items j that have i as a neighbour
//   cost       O(Σ_u count_u²) time, O(ratings + items × stored) memory

#include <algorithm>
#include <utility>

#include "linalg/csr.hpp"
#include "recommend/models/knn.hpp"
#include "recommend/outliers.hpp"
#include "recommend/scorers/item_item.hpp"
#include "recommend/sizes.hpp"
#include "similarity/caps.hpp"
#include "similarity/neighbors.hpp"

namespace sparserec::models::item_knn {
namespace {

class ItemKnnScorer final : public Scorer {
 public:
  explicit ItemKnnScorer(const StoredModel& model) {
    neighbors_ = model.weights("list_neighbors");
    lists_ = item_item_scorer(neighbors_, model.decay());
    if (!model.catalogue.interpretation.is_explicit()) return;
    neighbors_ = model.weights("neighbors");
    mean_ = KnnRatings(model.settings, model.folder("center").baseline()).mean;
  }

  void predict(const Query& query, std::span<const Index> items,
               std::span<float> ratings) const override {
    mean_.predict_by_items(query.rated, neighbors_, items, ratings);
  }

  void rank(std::span<const Query> queries, std::span<ScoreSink* const> sinks) const override {
    lists_->rank(queries, sinks);
  }

  std::size_t batch_size() const override { return lists_->batch_size(); }

  std::optional<Explanation> explain(const Query& query, Index item) const override {
    return lists_->explain(query, item);
  }

  bool similar_items(Index item, ScoreSink& sink) const override {
    sink.offer(neighbors_.row(item).indices, neighbors_.row(item).values);
    return true;
  }

 private:
  std::unique_ptr<Scorer> lists_;
  SparseView neighbors_;
  NeighborMean mean_;
};

SparseMatrix rating_neighbors(const KnnRatings& knn, SparseView ratings, std::size_t cap,
                              const Context& context) {
  Entries::Values values;
  if (knn.compares_deviations)
    values = [&](SparseRow row, float* to) { knn.mean.deviations(row, to); };
  return column_neighbors(cap_entries({ratings, values}, cap), knn.measure, {knn.stored}, context);
}

SparseMatrix list_neighbors(const Settings& settings, const TrainingData& data,
                            const Context& context) {
  const KnnLists knn(settings);
  return column_neighbors(cap_rows(data.positives(settings, knn.weight), max_history(settings)),
                          knn.measure, {knn.neighbors}, context);
}

void resolve(Settings& settings, const TrainingData& data) {
  resolve_knn(settings, data,
              {.neighbors = 25, .stored = 300, .list_neighbors = 100, .list_shrinkage = 10});
}

Arrays train(const Settings& settings, const TrainingData& data, const Context& context) {
  const auto no_neighbors = [&] {
    return SparseMatrix{data.items(), data.items(), std::vector<Offset>(data.items() + Offset{1})};
  };
  Arrays arrays;
  if (data.interpretation().is_explicit()) {
    const Arrays center = fit_knn_center(settings, data, Between::items, context);
    arrays.put_folder("center", center);
    const KnnRatings knn(settings, Baseline::open(center, data.items()));
    arrays.put("neighbors", data.uses().ratings ? rating_neighbors(knn, data.rated().matrix(),
                                                                   max_history(settings), context)
                                                : no_neighbors());
  }
  arrays.put("list_neighbors",
             data.uses().lists ? list_neighbors(settings, data, context) : no_neighbors());
  return arrays;
}

double memory(const Settings& settings, const TrainingData& data) {
  ProductMemory ratings;
  double peak = 0;
  if (data.interpretation().is_explicit() && data.uses().ratings) {
    const std::size_t stored = settings.integer("stored");
    ratings = rated_product(settings, data, stored);
    peak = neighbors_memory(Sizes(data), ratings, stored, KnnRatings(settings, {}).measure,
                            settings, data);
  }
  if (!data.uses().lists) return peak;
  const std::size_t stored = KnnLists(settings).neighbors;
  const ProductMemory lists = positive_product(settings, data, stored);
  const Sizes positives(data, settings);
  return std::max(peak, ratings.result +
                            std::max(2 * positives.by_user() + positives.transposing(),
                                     neighbors_memory(positives, lists, stored,
                                                      KnnLists(settings).measure, settings, data)));
}

}  // namespace

ModelDefinition definition() {
  return {.name = "item-knn",
          .summary = "Items that are like those in the history: quick, and easy to explain",
          .task = Task::both,
          .explains = Explains::everyone,
          .scales_out = true,
          .decays = true,
          .parameters = knn_parameters(),
          .uses_counts = knn_uses_counts,
          .resolve = resolve,
          .memory = memory,
          .train = train,
          .open = open_as<ItemKnnScorer>};
}

}  // namespace sparserec::models::item_knn
