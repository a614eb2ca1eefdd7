// Rows of terms as vectors. A term that occurs c times in a row, and in d of the n rows, weighs
// (1 + ln c) ln((n + 1) / d); each row is then scaled to length 1, so a dot product is a cosine.
#pragma once

#include <span>
#include <vector>

#include "base/function_ref.hpp"
#include "data/text/tokens.hpp"
#include "sparserec/context.hpp"
#include "sparserec/ids.hpp"
#include "sparserec/sparse_matrix.hpp"

namespace sparserec {

struct TermCounts {
  Ids terms;
  SparseMatrix counts;  ///< rows × terms
};

/// `list(row, add)` adds each of a row's terms, with repeats. It runs on several threads at once.
TermCounts count_terms(Index rows, FunctionRef<void(Index, WordVisitor)> list,
                       const Context& context);

/// Turns columns, with repeats and in any order, into one more row of counts. Sorts `columns`.
void append_counts(std::span<Index> columns, SparseMatrix& counts);

struct TfIdf {
  Ids terms;
  std::vector<float> idf;  ///< Of each term; above 0.
  SparseMatrix rows;       ///< rows × terms. A row without terms is empty.
};

TfIdf tf_idf(TermCounts counted, const Context& context);

/// Replaces counts with weights.
void weigh_counts(SparseMatrix& counts, std::span<const float> idf, const Context& context);

}  // namespace sparserec
