// Keeping the k best of a row's scores, for one row or for all.
#pragma once

#include <cstddef>
#include <limits>
#include <span>
#include <vector>

#include "base/function_ref.hpp"
#include "base/parallel.hpp"
#include "sparserec/sparse_matrix.hpp"

namespace sparserec {

/// The first `size` elements of a scratch vector. It only grows, so it is not filled over and over.
template <class Vector>
auto room_in(Vector& scratch, std::size_t size) {
  if (scratch.size() < size) scratch.resize(size);
  return std::span(scratch).first(size);
}

/// One row's scores against others.
struct RowScores {
  std::span<float> values;
  std::span<const Index> rows;  ///< Whose they are, in any order. Empty when value i is row i's.

  Index row(std::size_t i) const { return rows.empty() ? static_cast<Index>(i) : rows[i]; }
  /// Makes a row no neighbour.
  void exclude(Index row) const;
};

struct TopK {
  static constexpr float any_score = std::numeric_limits<float>::lowest();
  static constexpr float positive = std::numeric_limits<float>::min();

  std::size_t count = 0;
  float min_score = positive;
};

/// Scratch space for selection.
class Selector {
 public:
  /// The best rows, with ties going to the lower row. Valid until the next call.
  SparseRow select(std::span<const float> scores, std::span<const Index> rows, TopK top);
  SparseRow select(RowScores scores, TopK top) { return select(scores.values, scores.rows, top); }

 private:
  std::vector<Index> rows_;
  std::vector<float> values_;
};

/// The positions of a row's entries from the highest value down, with ties in their own order.
std::vector<Index> best_first(SparseRow row);

/// A row of `left` times `right` takes this many multiplications.
Offset product_work(SparseRow left, SparseView right);

/// For each row r of left × right, the best of `score(r, block)` other than column r itself. Memory
/// grows with what is kept: the product is never whole.
SparseMatrix select_for_each_row(SparseView left, SparseView right, TopK top,
                                 const Context& context,
                                 FunctionRef<RowScores(Index, Block)> score);

}  // namespace sparserec
