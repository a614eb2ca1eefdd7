// How a sparse matrix's entries are spread over its rows or columns.
#pragma once

#include <span>
#include <vector>

#include "sparserec/sparse_matrix.hpp"

namespace sparserec {

/// The number of entries in each row.
inline std::vector<Index> row_sizes(SparseView matrix) {
  std::vector<Index> sizes(matrix.rows);
  for (Index row = 0; row < matrix.rows; ++row) sizes[row] = matrix.row_size(row);
  return sizes;
}

/// Σ n²: the ordered pairs of entries that share a row (or column). Divided by the entries, it is
/// the size of the row that an average entry stands in.
inline double entry_pairs(std::span<const Index> sizes) {
  double pairs = 0;
  for (const double size : sizes) pairs += size * size;
  return pairs;
}

}  // namespace sparserec
