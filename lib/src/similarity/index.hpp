// Comparing rows under a measure: one with all, or all with all. Values must be finite.
#pragma once

#include <vector>

#include "similarity/correlation.hpp"
#include "similarity/measure.hpp"
#include "similarity/product.hpp"
#include "similarity/weighting.hpp"

namespace sparserec {

/// Safe to share among threads.
class SimilarityIndex {
 public:
  /// One thread's scratch space. It serves any index.
  struct Workspace {
    std::vector<float> query;
    Candidates candidates;
    Correlator correlator;
  };

  SimilarityIndex(SparseView rows, const Measure& measure, const Context& context);
  SimilarityIndex(const SimilarityIndex&) = delete;
  SimilarityIndex& operator=(const SimilarityIndex&) = delete;

  /// `row` need not be one of the matrix's. The scores live in `workspace`.
  RowScores compare(SparseRow row, Workspace& workspace) const;

 private:
  Measure measure_;
  Weighting weighting_;
  std::vector<Offset> row_offsets_;
  SparseMatrix columns_;
  ProductIndex product_;
};

/// The best other rows for each row.
SparseMatrix row_neighbors(SparseMatrix rows, const Measure& measure, TopK top,
                           const Context& context);

}  // namespace sparserec
