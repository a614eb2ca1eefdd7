#include "linalg/operator.hpp"

#include <algorithm>

#include "base/memory.hpp"

namespace sparserec {

void LinearOperator::apply_to_vector(Transpose side, std::span<const double> x, std::span<double> y,
                                     const Context& context) const {
  BasicMatrix<double> from(x.size(), 1, context);
  BasicMatrix<double> to(y.size(), 1, context);
  for (std::size_t i = 0; i < x.size(); ++i) from(i, 0) = x[i];
  apply(side, from, to, context);
  for (std::size_t i = 0; i < y.size(); ++i) y[i] = to(i, 0);
}

SparseOperator::SparseOperator(SparseView matrix, const Context& context) : matrix_(matrix) {
  if (is_tall(matrix.columns, matrix.entries())) return;
  storage_ = transpose_in_stripes(matrix, line_floats * sizeof(float), context);
  stripes_.assign(storage_.begin(), storage_.end());
}

double SparseOperator::memory(double columns, double entries) {
  return is_tall(columns, entries) ? tall_product_memory(columns, entries)
                                   : sparse_bytes(columns, entries);
}

void SparseOperator::apply_gram(Transpose side, MatrixView x, Matrix& image, MatrixRef z,
                                const Context& context) const {
  if (side == Transpose::no && stripes_.empty()) return multiply_by_gram(matrix_, x, z, context);
  apply_twice(side, x, image, z, context);
}

void SparseOperator::apply_to_vector(Transpose side, std::span<const double> x, std::span<double> y,
                                     const Context& context) const {
  std::ranges::fill(y, 0);
  if (side == Transpose::no) return add_product(matrix_, x, y, context);
  if (stripes_.empty()) return LinearOperator::apply_to_vector(side, x, y, context);
  for (const SparseView stripe : stripes_) {
    add_product(stripe, x.first(stripe.columns), y, context);
    x = x.subspan(stripe.columns);
  }
}

void PlusLowRank::apply_to_vector(Transpose side, std::span<const double> x, std::span<double> y,
                                  const Context& context) const {
  base_.apply_to_vector(side, x, y, context);
  const std::vector<double> weights =
      multiply_transposed(side == Transpose::no ? right_ : left_, x, context);
  add_product(side == Transpose::no ? left_ : right_, weights, y, context);
}

}  // namespace sparserec
