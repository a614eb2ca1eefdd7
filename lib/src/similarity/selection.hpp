// Keeping the k best of a row's scores, for one row or for all.
#pragma once

#include <cstddef>
#include <cstdint>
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
  void order_by_row(std::span<Index> positions, std::span<const Index> rows);

  std::vector<Index> rows_;
  std::vector<float> values_;
  std::vector<std::uint64_t> keys_;
  std::vector<std::uint64_t> spare_;
};

/// The positions of a row's entries from the highest value down, with ties in their own order.
std::vector<Index> best_first(SparseRow row);
/// The same for sizes, by counting.
std::vector<Index> largest_first(std::span<const Index> sizes);

/// The rows of a product, to be scored one by one and kept only in part. So memory grows with what
/// is kept: the product is never whole.
struct Schedule {
  /// Of left × right, where right has `columns` columns and rows of these sizes.
  Schedule(SparseView left, std::span<const Index> right_sizes, Index columns,
           const Context& context);

  /// Refuses a selection that might not fit in memory.
  void require_room(TopK top, const Context& context) const;
  /// For each row r, the best of `score(r, block)` other than column r itself.
  SparseMatrix select(TopK top, const Context& context,
                      FunctionRef<RowScores(Index, Block)> score) const;

  Index width;
  std::vector<Offset> work;  ///< The multiplications that each row takes.
  std::vector<Index> order;  ///< Most work first.
};

}  // namespace sparserec
