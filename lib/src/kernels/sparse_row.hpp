// Kernels on those rows of a dense matrix that one sparse row picks. Vectors are padded rows.
#pragma once

#include <span>

#include "base/matrix.hpp"
#include "sparserec/sparse_matrix.hpp"

namespace sparserec::kernels {

/// values[j] −= x · (row rows[j] of M)
void subtract_dots(std::span<const float> x, MatrixView m, std::span<const Index> rows,
                   std::span<float> values);

/// M −= a xᵀ
void subtract_outer(SparseRow a, std::span<const float> x, MatrixRef m);

}  // namespace sparserec::kernels
