#include "linalg/small_matrix.hpp"

#include "linalg/products.hpp"

namespace sparserec {

SmallMatrix operator*(const SmallMatrix& a, const SmallMatrix& b) {
  SmallMatrix result(a.rows(), b.columns());
  kernels::multiply(a.view(), b.view(), result.ref());
  return result;
}

SmallMatrix operator*(double factor, SmallMatrix a) {
  for (std::size_t i = 0; i < a.rows(); ++i) {
    for (std::size_t j = 0; j < a.columns(); ++j) a(i, j) *= factor;
  }
  return a;
}

SmallMatrix& operator+=(SmallMatrix& a, const SmallMatrix& b) {
  for (std::size_t i = 0; i < a.rows(); ++i) {
    for (std::size_t j = 0; j < a.columns(); ++j) a(i, j) += b(i, j);
  }
  return a;
}

SmallMatrix transposed(const SmallMatrix& a) {
  SmallMatrix result(a.columns(), a.rows());
  for (std::size_t i = 0; i < a.rows(); ++i) {
    for (std::size_t j = 0; j < a.columns(); ++j) result(j, i) = a(i, j);
  }
  return result;
}

SmallMatrix congruent(const SmallMatrix& s, const SmallMatrix& t) { return transposed(t) * s * t; }

SmallMatrix plus_identity(SmallMatrix a, double value) {
  for (std::size_t i = 0; i < a.rows(); ++i) a(i, i) += value;
  return a;
}

Matrix product(MatrixView a, const SmallMatrix& b, const Context& context) {
  Matrix result(a.rows, b.columns());
  multiply(a, converted<float>(b.view()), result, context);
  return result;
}

SmallMatrix scatter_matrix(MatrixView a, const Context& context) {
  return converted<double>(gram(a, context).view());
}

}  // namespace sparserec
