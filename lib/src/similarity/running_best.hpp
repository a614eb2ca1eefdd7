// The best scores of every row of a symmetric matrix, whose tiles arrive in any order and from any
// thread. Ties go to the lower row, so the order of arrival leaves no trace.
#pragma once

#include <cstddef>
#include <mutex>
#include <span>
#include <vector>

#include "linalg/top_k.hpp"
#include "sparserec/context.hpp"

namespace sparserec {

class RunningBest {
 public:
  /// Borrows `order`, which names the row at each place.
  RunningBest(std::span<const Index> order, TopK top, const Context& context);

  /// scores[p × tile_rows + r] is that of the places p and first + r. It counts if p is the lower.
  void offer_tile(Index first, std::span<const float> scores, std::vector<float>& scratch);
  SparseMatrix finish(const Context& context) &&;

 private:
  void offer_to_lower(Index first, std::span<const float> scores);
  void offer_to_tile(Index first, std::span<const float> scores, std::vector<float>& scratch);

  std::span<const Index> order_;
  TopK top_;
  std::vector<Selector> selectors_;  // One for each place.
  std::vector<std::mutex> locks_;
};

}  // namespace sparserec
