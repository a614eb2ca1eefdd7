// The few directions that a sparse matrix's rows mostly lie along.
#pragma once

#include <vector>

#include "linalg/truncated_svd.hpp"
#include "sparserec/sparse_matrix.hpp"

namespace sparserec {

/// For each column, the first column of its component. A row connects the columns of its entries.
std::vector<Index> column_components(SparseView matrix);

/// The V of a truncated SVD, with exact zeros where it would be arbitrary or mere rounding: in the
/// vectors past the matrix's rank, and in the components that no vector lies in.
Matrix row_space(SparseView matrix, const SvdRequest& request, const Context& context);

/// About the most bytes that truncated_svd holds for a sparse matrix.
double svd_memory(double rows, double columns, double entries, double rank);

}  // namespace sparserec
