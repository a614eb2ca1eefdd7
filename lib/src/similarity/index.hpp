#pragma once

#include <vector>

#include "similarity/correlation.hpp"
#include "similarity/measure.hpp"
#include "similarity/product.hpp"
#include "similarity/selection.hpp"

namespace sparserec {

/// Compares any row with all the rows of a matrix, under one measure. Safe to share among threads.
class SimilarityIndex {
 public:
  /// One thread's scratch space. It serves any index.
  struct Workspace {
    std::vector<float> query;
    Candidates candidates;
    Correlator correlator;
  };

  /// Borrows the matrix and its transpose, whose values must be finite.
  SimilarityIndex(SparseView rows, SparseView columns, const Measure& measure,
                  const Context& context);
  SimilarityIndex(const SimilarityIndex&) = delete;
  SimilarityIndex& operator=(const SimilarityIndex&) = delete;

  /// `row` need not be one of the matrix's. The scores live in `workspace`.
  RowScores compare(SparseRow row, Workspace& workspace) const;
  /// The best others for each row.
  SparseMatrix neighbors(TopK top, const Context& context) const;

 private:
  /// What the weight of an entry takes from its row.
  struct RowScale {
    double saturation = 0;  ///< BM25's k1 (1 − b + b length / mean length).
    double factor = 1;
  };

  void weigh_columns(const Context& context);
  std::vector<float> weigh_entries(const Context& context) const;
  RowScale row_scale(SparseRow row) const;
  double weigh(float value, Index column, RowScale scale) const;
  RowScores jaccard(SparseRow query, Candidates& candidates) const;

  SparseView rows_;
  SparseView columns_;
  Measure measure_;
  std::vector<float> column_weights_;
  double mean_length_ = 0;
  std::vector<float> weighted_;  // The values of columns_.
  ProductIndex product_;
};

/// The best other columns for each column: similar items, from a users × items matrix.
SparseMatrix column_neighbors(SparseView matrix, const Measure& measure, TopK top,
                              const Context& context);

}  // namespace sparserec
