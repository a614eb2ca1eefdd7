#pragma once

#include <vector>

#include "similarity/entries.hpp"
#include "similarity/measure.hpp"
#include "sparserec/context.hpp"
#include "sparserec/sparse_matrix.hpp"

namespace sparserec {

/// The values that a measure multiplies or ranks, in place of a row's own: scaled to unit length
/// for a cosine, ones for Jaccard, and for Spearman levels, which count the row's distinct smaller
/// values.
class Weighting {
 public:
  /// Learns the columns' frequencies and the mean length of a row.
  static Weighting of_rows(SparseView rows, const Measure& measure, const Context& context);
  /// The same for the transpose, whose columns are the rows of all the processes in turn.
  static Weighting of_columns(const Entries& entries, const Measure& measure,
                              const Context& context);

  const Measure& measure() const { return measure_; }

  /// `result` may be the row's own values.
  void weigh(SparseRow row, float* result) const;
  void weigh(SparseView rows, float* result, const Context& context) const;

 private:
  Weighting(const Measure& measure, Index rows, FunctionRef<std::vector<Index>()> column_sizes,
            FunctionRef<double()> total_length);

  void weigh_for_cosine(SparseRow row, float* result) const;

  Measure measure_;
  std::vector<float> column_weights_;  // None, if all are 1.
  double mean_length_ = 0;
};

}  // namespace sparserec
