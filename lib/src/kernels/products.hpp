// Matrix products on one thread. They read B's rows and write C's with their padding, so a range of
// columns of either must start and end on a multiple of 16, or end where its matrix does. C shares
// no element with A or B.
#pragma once

#include "base/matrix.hpp"
#include "sparserec/sparse_matrix.hpp"

namespace sparserec {

/// What a product does to its destination: C = P, C += P or C −= P.
enum class Update { assign, add, subtract };

namespace kernels {

/// C = A B
void multiply(MatrixView a, MatrixView b, MatrixRef c, Update update = Update::assign);
void multiply(MatrixSpan<const double> a, MatrixSpan<const double> b, MatrixSpan<double> c,
              Update update = Update::assign);

/// C = Aᵀ B
void multiply_transposed(MatrixView a, MatrixView b, MatrixRef c, Update update = Update::assign);
void multiply_transposed(MatrixSpan<const double> a, MatrixSpan<const double> b,
                         MatrixSpan<double> c, Update update = Update::assign);

/// C = A Bᵀ
void multiply_by_transposed(MatrixView a, MatrixView b, MatrixRef c,
                            Update update = Update::assign);

/// C = the rows of A B from `first_row` on, as many as C has.
void multiply(SparseView a, Index first_row, MatrixView b, MatrixRef c,
              Update update = Update::assign);
void multiply(SparseView a, Index first_row, MatrixSpan<const double> b, MatrixSpan<double> c,
              Update update = Update::assign);

/// C += Aᵀ B, over the rows of A from `first_row` on, as many as B has. B has at most 16 columns.
void add_transposed_product(SparseView a, Index first_row, MatrixView b, Matrix& c);
void add_transposed_product(SparseView a, Index first_row, MatrixSpan<const double> b,
                            BasicMatrix<double>& c);

}  // namespace kernels
}  // namespace sparserec
