// Comparing one row with all, under a measure. Values must be finite.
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
  /// Of rows that have been weighed.
  SimilarityIndex(SparseView weighted, Weighting weighting, const Context& context);
  SimilarityIndex(const SimilarityIndex&) = delete;
  SimilarityIndex& operator=(const SimilarityIndex&) = delete;

  /// `row` need not be one of the matrix's. The scores live in `workspace`.
  RowScores compare(SparseRow row, Workspace& workspace) const;
  RowScores compare_weighted(SparseRow weighted, Workspace& workspace) const;

 private:
  void index(SparseView weighted, const Context& context);

  Weighting weighting_;
  std::vector<Index> row_sizes_;
  SparseMatrix columns_;
  ProductIndex product_;
};

// What the kernels compute for a measure that is no correlation.
kernels::Formula formula_of(const Measure& measure);
kernels::Support support_of(const Measure& measure);
/// Turns their scores, for a row of `size` entries, into similarities.
RowScores finish_scores(const Measure& measure, std::size_t size, std::span<const Index> row_sizes,
                        RowScores scores);

}  // namespace sparserec
