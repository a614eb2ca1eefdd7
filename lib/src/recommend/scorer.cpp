#include "recommend/scorer.hpp"

#include <algorithm>
#include <numeric>

#include "base/fail.hpp"

namespace sparserec {

void ScoreArray::offer(std::span<const Index> items, std::span<const float> scores) {
  for (std::size_t i = 0; i < items.size(); ++i) scores_[items[i]] = scores[i];
}

void ScoreArray::offer_run(Index first, std::span<const float> scores) {
  std::ranges::copy(scores, scores_.begin() + first);
}

void Scorer::predict(const Query& /*query*/, std::span<const Index> /*items*/,
                     std::span<float> /*ratings*/) const {
  fail(ErrorCode::unsupported, "this model ranks items and does not predict ratings");
}

void Scorer::rank_by_predictions(Index items, std::span<const Query> queries,
                                 std::span<ScoreSink* const> sinks) const {
  std::vector<Index> all(items);
  std::iota(all.begin(), all.end(), 0);
  std::vector<float> ratings(items);
  for (std::size_t q = 0; q < queries.size(); ++q) {
    predict(queries[q], all, ratings);
    sinks[q]->offer_run(0, ratings);
  }
}

}  // namespace sparserec
