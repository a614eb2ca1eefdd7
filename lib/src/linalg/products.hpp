// Threaded matrix products, equal bit for bit at any thread count. The destination has its size
// already. kernels/products.hpp has the same products on one thread.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "base/matrix.hpp"
#include "kernels/products.hpp"
#include "sparserec/context.hpp"
#include "sparserec/sparse_matrix.hpp"

namespace sparserec {

/// C = A B
void multiply(SparseView a, MatrixView b, MatrixRef c, const Context& context,
              Update update = Update::assign);
void multiply(SparseView a, MatrixSpan<const double> b, MatrixSpan<double> c,
              const Context& context, Update update = Update::assign);
void multiply(MatrixView a, MatrixView b, MatrixRef c, const Context& context,
              Update update = Update::assign);
void multiply(MatrixSpan<const double> a, MatrixSpan<const double> b, MatrixSpan<double> c,
              const Context& context, Update update = Update::assign);

/// C = A Bᵀ
void multiply_by_transposed(MatrixView a, MatrixView b, MatrixRef c, const Context& context,
                            Update update = Update::assign);

/// C = Aᵀ B. Stripes of rows are summed apart, and then added in order, in double.
void multiply_transposed(MatrixView a, MatrixView b, MatrixRef c, const Context& context);
void multiply_transposed(MatrixSpan<const double> a, MatrixSpan<const double> b,
                         MatrixSpan<double> c, const Context& context);

/// y += A x, for one vector without padding.
void add_product(SparseView a, std::span<const double> x, std::span<double> y,
                 const Context& context);
void add_product(MatrixView a, std::span<const double> x, std::span<double> y,
                 const Context& context);
/// Aᵀ x
std::vector<double> multiply_transposed(MatrixView a, std::span<const double> x,
                                        const Context& context);

/// AᵀA
Matrix gram(MatrixView a, const Context& context);

/// Completes a product whose sums run over the rows that several processes hold. T is float or
/// double.
template <class T>
void complete_sums(BasicMatrix<T>& sums, const Context& context);

template <class T>
MatrixSpan<T> column_range(MatrixSpan<T> a, std::size_t begin, std::size_t end) {
  return {a.data + begin, a.rows, end - begin, a.stride};
}

/// As many rows and columns as `to` has.
template <class From, class To>
void copy_rows(MatrixSpan<From> from, MatrixSpan<To> to) {
  for (std::size_t r = 0; r < to.rows; ++r)
    std::copy_n(from.row(r).data(), to.columns, to.row(r).data());
}

/// A copy in another precision.
template <class To, class From>
BasicMatrix<To> converted(MatrixSpan<From> a) {
  BasicMatrix<To> copy(a.rows, a.columns);
  copy_rows(a, copy.ref());
  return copy;
}

}  // namespace sparserec
