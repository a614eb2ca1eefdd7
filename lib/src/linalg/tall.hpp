// Products with the transpose of a sparse matrix that is never transposed. Each stripe of its rows
// adds into a result of its own, and those are summed in order.
#pragma once

#include "base/matrix.hpp"
#include "sparserec/sparse_matrix.hpp"

namespace sparserec {

/// Whether the columns are so full that enough stripes for any machine cost little.
bool is_tall(double columns, double entries);
/// What the stripes' results take, for a matrix that is_tall.
double tall_product_memory(double columns, double entries);

/// C = Aᵀ B. T is float or double.
template <class T>
void multiply_transposed(SparseView a, MatrixSpan<const T> b, MatrixSpan<T> c,
                         const Context& context);
/// C = AᵀA B, in one pass over A.
void multiply_by_gram(SparseView a, MatrixView b, MatrixRef c, const Context& context);

}  // namespace sparserec
