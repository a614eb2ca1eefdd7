// One sparse row times a sparse matrix (Gustavson 1978), with the sums of any overlap formula.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "base/buffer.hpp"
#include "kernels/overlap.hpp"
#include "similarity/selection.hpp"

namespace sparserec {

/// The rows that share a column with a query, and one thread's scratch space for scoring them.
/// Where they are few they are listed in `rows` and numbered by that list, so that the cost follows
/// their count. Where they are many, every row is a candidate under its own number.
struct Candidates {
  std::size_t count = 0;
  std::vector<Index> rows;                 ///< As in RowScores.
  std::vector<kernels::SparseTerm> terms;  ///< Their indices are the candidates' numbers.
  std::vector<Index> dense_columns;        ///< The terms that are summed from tiles instead,
  std::vector<float> dense_values;         ///< and the query's values there.
  Buffer<float> sums;
  Buffer<float> scores;
  Buffer<float> blank;  ///< All 0 between calls.

  /// Row c of `columns` holds every row's entry in column c.
  void find(SparseRow query, SparseView columns);
  /// Only the terms, with the rows under their own numbers. Returns their entries.
  Offset take_terms(SparseRow query, SparseView columns);
  RowScores result() { return {std::span(scores).first(count), rows}; }

 private:
  void renumber(Index row_count, Offset work);

  std::vector<Index> number_of_row_;  // From 1; all 0 between calls.
  std::vector<Index> numbers_;
};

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

/// The best entries of each row of left × right, off the diagonal.
SparseMatrix top_k_product(SparseView left, SparseView right, TopK top, const Context& context);

}  // namespace sparserec
