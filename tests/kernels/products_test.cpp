#include "kernels/products.hpp"

#include <algorithm>
#include <type_traits>

#include "base/random.hpp"
#include "kernels/instruction_sets.hpp"
#include "linalg/csr.hpp"
#include "linalg/products.hpp"
#include "linalg/tall.hpp"
#include "support/testing.hpp"

namespace sparserec::testing {
namespace {

/// Small whole numbers, so that every order of summation is exact.
Dense whole_numbers(std::size_t rows, std::size_t columns) {
  Random random = Random(rows, "products").at(columns);
  Dense dense(rows, std::vector<double>(columns));
  for (std::vector<double>& row : dense) {
    for (double& value : row) value = random.below(7) - 3.0;
  }
  return dense;
}

template <class T>
BasicMatrix<T> to_matrix(const Dense& dense, bool transposed = false) {
  const std::size_t rows = dense.size();
  const std::size_t columns = dense[0].size();
  BasicMatrix<T> matrix(transposed ? columns : rows, transposed ? rows : columns);
  for (std::size_t r = 0; r < rows; ++r) {
    for (std::size_t c = 0; c < columns; ++c)
      (transposed ? matrix(c, r) : matrix(r, c)) = dense[r][c];
  }
  return matrix;
}

/// Two factors, and their product by the plain loops.
struct Example {
  Dense a;
  Dense b;
  Dense product;

  Example(std::size_t rows, std::size_t depth, std::size_t columns)
      : a(whole_numbers(rows, depth)),
        b(whole_numbers(depth, columns)),
        product(rows, std::vector<double>(columns)) {
    for (std::size_t r = 0; r < rows; ++r) {
      for (std::size_t k = 0; k < depth; ++k) {
        for (std::size_t c = 0; c < columns; ++c) product[r][c] += a[r][k] * b[k][c];
      }
    }
  }

  /// Checks that `action` turns the product into a multiple of it, padding and all.
  template <class T>
  void check(T multiple, std::type_identity_t<FunctionRef<void(MatrixSpan<T>)>> action) const {
    BasicMatrix<T> c = to_matrix<T>(product);
    BasicMatrix<T> expected = c;
    if (multiple == 1) c(0, 0) += 1;
    for (std::size_t r = 0; r < c.rows(); ++r) {
      for (T& value : expected.row(r)) value *= multiple;
    }
    action(c);
    CHECK(std::move(c).release() == std::move(expected).release());
  }
};

template <class T>
void check_kernels(const Example& example) {
  const BasicMatrix<T> a = to_matrix<T>(example.a);
  const BasicMatrix<T> b = to_matrix<T>(example.b);
  const BasicMatrix<T> at = to_matrix<T>(example.a, true);
  const BasicMatrix<T> bt = to_matrix<T>(example.b, true);
  const SparseMatrix sparse = to_sparse(example.a);
  kernels::for_each_instruction_set([&] {
    example.check<T>(1, [&](auto c) { kernels::multiply(a, b, c); });
    example.check<T>(2, [&](auto c) { kernels::multiply(a, b, c, Update::add); });
    example.check<T>(0, [&](auto c) { kernels::multiply_transposed(at, b, c, Update::subtract); });
    example.check<T>(1, [&](auto c) { kernels::multiply(sparse, 0, b, c); });
    example.check<T>(1, [&](auto c) { multiply_transposed<T>(transpose(sparse, {}), b, c, {}); });
    if constexpr (std::is_same_v<T, float>) {
      example.check<T>(1, [&](auto c) { kernels::multiply_by_transposed(a, bt, c); });
    }
  });
}

}  // namespace

TEST_CASE("product kernels equal plain loops at sizes around every tile") {
  for (const Example& example :
       {Example(1, 1, 1), Example(5, 3, 15), Example(16, 16, 16), Example(23, 9, 17),
        Example(13, 7, 48), Example(2, 6, 241), Example(197, 2, 33), Example(7, 390, 20),
        Example(43, 16, 9), Example(16, 150, 16), Example(9, 5, 112)}) {
    check_kernels<float>(example);
    check_kernels<double>(example);
  }
}

TEST_CASE("a product over nothing is zero") {
  Example(3, 2, 5).check<float>(0,
                                [](auto c) { kernels::multiply(Matrix(3, 0), Matrix(0, 5), c); });
}

TEST_CASE("threaded products equal plain loops") {
  const Context context{.threads = 3};
  const Example example(200, 400, 3);
  const Matrix a = to_matrix<float>(example.a);
  const Matrix b = to_matrix<float>(example.b);
  const Matrix at = to_matrix<float>(example.a, true);
  const Matrix bt = to_matrix<float>(example.b, true);
  example.check<float>(2, [&](auto c) { multiply(a, b, c, context, Update::add); });
  example.check<float>(1, [&](auto c) { multiply(to_sparse(example.a), b, c, context); });
  example.check<float>(1, [&](auto c) { multiply_transposed(at, b, c, context); });
  example.check<float>(1, [&](auto c) { multiply_by_transposed(a, bt, c, context); });
  CHECK(gram(to_matrix<float>({{1, 2}, {3, 4}}), context).release() ==
        to_matrix<float>({{10, 14}, {14, 20}}).release());
}

}  // namespace sparserec::testing
