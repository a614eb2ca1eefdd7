// Keeping the k best of each row of a product.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "base/function_ref.hpp"
#include "base/parallel.hpp"
#include "linalg/top_k.hpp"
#include "sparserec/sparse_matrix.hpp"

namespace sparserec {

/// One row's scores against others.
struct RowScores {
  std::span<float> values;
  std::span<const Index> rows;  ///< Whose they are, in any order. Empty when value i is row i's.

  Index row(std::size_t i) const { return rows.empty() ? static_cast<Index>(i) : rows[i]; }
  /// Makes a row no neighbour.
  void exclude(Index row) const;
};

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
