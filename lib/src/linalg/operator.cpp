#include "linalg/operator.hpp"

#include "linalg/csr.hpp"
#include "linalg/products.hpp"

namespace sparserec {
namespace {

/// Y += L (Rᵀ X), or R (Lᵀ X).
template <class T>
void add_low_rank(Transpose side, MatrixSpan<const T> left, MatrixSpan<const T> right,
                  MatrixSpan<const T> x, MatrixSpan<T> y, const Context& context) {
  if (side == Transpose::yes) std::swap(left, right);
  BasicMatrix<T> weights(right.columns, x.columns);
  multiply_transposed(right, x, weights, context);
  multiply(left, weights, y, context, Update::add);
}

}  // namespace

SparseOperator::SparseOperator(SparseView matrix, const Context& context)
    : matrix_(matrix),
      storage_(transpose_in_stripes(matrix, line_floats * sizeof(float), context)),
      stripes_(storage_.begin(), storage_.end()) {}

template <class T>
void SparseOperator::product(Transpose side, MatrixSpan<const T> x, MatrixSpan<T> y,
                             const Context& context) const {
  if (side == Transpose::no) return multiply(matrix_, x, y, context);
  std::size_t first = 0;
  Update update = Update::assign;
  for (const SparseView stripe : stripes_) {
    multiply(stripe, x.row_range(first, first + stripe.columns), y, context, update);
    first += stripe.columns;
    update = Update::add;
  }
}

void SparseOperator::apply(Transpose side, MatrixView x, MatrixRef y,
                           const Context& context) const {
  product(side, x, y, context);
}

void SparseOperator::apply(Transpose side, MatrixSpan<const double> x, MatrixSpan<double> y,
                           const Context& context) const {
  product(side, x, y, context);
}

void PlusLowRank::apply(Transpose side, MatrixView x, MatrixRef y, const Context& context) const {
  base_.apply(side, x, y, context);
  add_low_rank(side, left_, right_, x, y, context);
}

void PlusLowRank::apply(Transpose side, MatrixSpan<const double> x, MatrixSpan<double> y,
                        const Context& context) const {
  base_.apply(side, x, y, context);
  add_low_rank<double>(side, converted<double>(left_), converted<double>(right_), x, y, context);
}

}  // namespace sparserec
