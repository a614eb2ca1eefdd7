// Sparse products, a row at a time (Gustavson 1978), with the sums of any overlap formula.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "base/buffer.hpp"
#include "base/parallel.hpp"
#include "kernels/overlap.hpp"
#include "linalg/top_k.hpp"

namespace sparserec {

/// One row's scores against others.
struct RowScores {
  std::span<float> values;
  /// Whose they are, in any order; a row that comes again has no_overlap there. Empty when value i
  /// is row i's.
  std::span<const Index> rows;

  Index row(std::size_t i) const { return rows.empty() ? static_cast<Index>(i) : rows[i]; }
  /// Makes a row no neighbour.
  void exclude(Index row) const;
};

/// The rows that share a column with a query, and one thread's scratch space for scoring them.
/// Where they are few they are listed in `rows`, so that the cost follows their count. Where they
/// are many, every row is a candidate.
struct Candidates {
  std::size_t count = 0;
  bool is_listed = false;
  std::vector<Index> rows;  ///< As in RowScores, if they are listed. It may be longer.
  std::vector<kernels::SparseTerm> terms;
  std::vector<Index> dense_columns;  ///< The terms that are summed from tiles instead,
  std::vector<float> dense_values;   ///< and the query's values there.
  Buffer<float> sums;
  Buffer<float> scores;
  Buffer<float> blank;  ///< All 0 between calls.

  /// Starts with every row as a candidate. Row c of `columns` holds every row's entry in column c.
  /// Returns the number of the terms' entries.
  Offset take_terms(SparseRow query, SparseView columns);
  RowScores result() {
    return {std::span(scores).first(count), std::span(rows).first(is_listed ? count : 0)};
  }
};

/// Whether a vector pass over all rows costs less than visiting this many entries one by one.
constexpr bool is_dense(Offset entries, Index rows) { return 6 * entries > rows; }

/// The right side of a product. It borrows `columns`, and keeps the fullest of them dense as well.
class ProductIndex {
 public:
  ProductIndex() = default;
  ProductIndex(SparseView columns, kernels::Formula formula, const kernels::Support& support,
               const Context& context);

  /// The scores live in `candidates`.
  RowScores score(SparseRow query, Candidates& candidates) const;

 private:
  void separate_dense_terms(SparseRow query, Candidates& candidates) const;
  std::span<float> sum_for_all(SparseRow query, Candidates& candidates) const;
  std::span<float> sum_for_few(Offset work, Candidates& candidates) const;

  SparseView columns_;
  kernels::Formula formula_ = kernels::Formula::dot;
  kernels::Support support_;
  std::vector<Index> dense_columns_;
  Buffer<float> tiles_;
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
  std::vector<Index> order;  ///< The heaviest first, and the others as they stand.
};

/// May change a row's scores before the best are chosen.
using Rescore = FunctionRef<void(Index row, RowScores scores)>;
inline constexpr auto keep_scores = [](Index /*row*/, RowScores /*scores*/) {};

/// The best entries of each row of left × right, off the diagonal.
SparseMatrix top_k_product(SparseView left, SparseView right, TopK top, const Context& context,
                           Rescore rescore = keep_scores);
/// The same under any formula.
SparseMatrix top_k_product(SparseView left, const ProductIndex& right, const Schedule& schedule,
                           TopK top, const Context& context, Rescore rescore);

}  // namespace sparserec
