#include "recommend/scorer.hpp"

#include <algorithm>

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

}  // namespace sparserec
