#include "recommend/scorers/weighted_mean.hpp"

#include <algorithm>

#include "recommend/outliers.hpp"
#include "similarity/caps.hpp"

namespace sparserec {
namespace {

struct WeightedMean {
  double sum = 0;
  double weight = 0;

  void add(double similarity, double rating) {
    sum += similarity * rating;
    weight += similarity;
  }
  float value() const { return weight > 0 ? static_cast<float>(sum / weight) : no_estimate; }
};

}  // namespace

WeightedMeanScorer::WeightedMeanScorer(const StoredModel& model)
    : items_(model.catalogue.items), max_history_(max_history(model.settings)) {
  const std::size_t min_support = model.settings.integer("min_support");
  for (Index item = 0; item < items_; ++item) {
    if (model.catalogue.ratings[item] > 0) rated_items_.push_back(item);
    if (model.catalogue.ratings[item] >= min_support) listed_items_.push_back(item);
  }
}

template <class Visit>
void WeightedMeanScorer::for_each_term(SparseRow rated, Index item, std::vector<float>& scratch,
                                       const Visit& visit) const {
  const SparseRow row = similarities(item, rated.indices, scratch);
  std::size_t at = 0;
  for (std::size_t j = 0; j < rated.size(); ++j) {
    const Index other = rated.indices[j];
    while (at < row.size() && row.indices[at] < other) ++at;
    if (at < row.size() && row.indices[at] == other && other != item) {
      visit(other, row.values[at], rated.values[j]);
    }
  }
}

void WeightedMeanScorer::predict(const Query& query, std::span<const Index> items,
                                 std::span<float> ratings) const {
  RowSampler sample(max_history_);
  const SparseRow rated = sample(query.rated);
  std::vector<float> scratch;
  for (std::size_t i = 0; i < items.size(); ++i) {
    WeightedMean mean;
    for_each_term(rated, items[i], scratch, [&](Index /*j*/, float similarity, float rating) {
      mean.add(similarity, rating);
    });
    ratings[i] = mean.value();
  }
}

// By symmetry the rows of the history's items hold every term.
void WeightedMeanScorer::rank(std::span<const Query> queries,
                              std::span<ScoreSink* const> sinks) const {
  std::vector<WeightedMean> means(items_);
  RowSampler sample(max_history_);
  std::vector<float> scratch;
  for (std::size_t q = 0; q < queries.size(); ++q) {
    const SparseRow rated = sample(queries[q].rated);
    for (const Index item : listed_items_) means[item] = {};
    for (std::size_t j = 0; j < rated.size(); ++j) {
      const SparseRow row = similarities(rated.indices[j], listed_items_, scratch);
      for (std::size_t i = 0; i < row.size(); ++i) {
        if (row.indices[i] == rated.indices[j]) continue;
        means[row.indices[i]].add(row.values[i], rated.values[j]);
      }
    }
    scratch.resize(listed_items_.size());
    std::ranges::transform(listed_items_, scratch.begin(),
                           [&](Index item) { return means[item].value(); });
    sinks[q]->offer(listed_items_, scratch);
  }
}

std::optional<Explanation> WeightedMeanScorer::explain(const Query& query, Index item) const {
  Explanation explanation;
  double weight = 0;
  std::vector<float> scratch;
  RowSampler sample(max_history_);
  for_each_term(sample(query.rated), item, scratch,
                [&](Index other, double similarity, float rating) {
                  if (similarity > 0) explanation.terms.push_back({other, similarity * rating});
                  weight += similarity;
                });
  for (Explanation::Term& term : explanation.terms) term.contribution /= weight;
  return explanation;
}

bool WeightedMeanScorer::similar_items(Index item, ScoreSink& sink) const {
  std::vector<float> scratch;
  const SparseRow row = similarities(item, rated_items_, scratch);
  sink.offer(row.indices, row.values);
  return true;
}

Parameter classic_similarity_parameter() {
  return {.name = "similarity",
          .domain = one_of({"cosine", "euclidean", "pearson"}),
          .default_value = "cosine",
          .help = "how two items are compared, on a scale of 0 to 1"};
}

}  // namespace sparserec
