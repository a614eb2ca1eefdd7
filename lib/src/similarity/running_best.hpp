// The best scores of every row of a symmetric matrix, whose tiles arrive in any order and from any
// thread. Ties go to the lower row, so the order of arrival leaves no trace.
#pragma once

#include <cstddef>
#include <mutex>
#include <span>
#include <vector>

#include "similarity/selection.hpp"

namespace sparserec {

class RunningBest {
 public:
  struct Workspace {
    Selector selector;
    std::vector<float> columns;
    std::vector<float> scratch;
    std::vector<Index> positions;
  };

  /// Borrows `order`, which names the row at each place.
  RunningBest(std::span<const Index> order, TopK top, const Context& context);

  /// scores[p × tile_rows + r] is that of the places p and first + r. It counts if p is the lower.
  void offer_tile(Index first, std::span<const float> scores, Workspace& workspace);
  SparseMatrix finish(const Context& context) &&;

 private:
  /// A place gathers the scores that reach its bar. When it is full, the bar rises.
  struct Gathered {
    float bar = 0;
    Index size = 0;
  };

  void offer_to_lower(Index first, std::span<const float> scores, Workspace& workspace);
  void offer_to_tile(Index first, std::span<const float> scores, Workspace& workspace);
  /// The scores of `place` with the places from `first` on. The caller holds its lock.
  void offer(Index place, std::span<const float> scores, Index first, Workspace& workspace);
  void raise_bar(Index place, Workspace& workspace);
  void keep_best(Index place, Selector& selector);

  std::span<const Index> order_;
  TopK top_;
  std::size_t capacity_;
  std::vector<Gathered> gathered_;
  std::vector<Index> rows_;  // capacity_ for each place, as are the scores.
  std::vector<float> scores_;
  std::vector<std::mutex> locks_;
};

}  // namespace sparserec
