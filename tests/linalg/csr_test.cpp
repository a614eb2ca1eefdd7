#include "linalg/csr.hpp"

#include "linalg/operator.hpp"
#include "linalg/subspace.hpp"
#include "support/testing.hpp"

namespace sparserec::testing {

TEST_CASE("a transpose mirrors the dense matrix") {
  const SparseMatrix matrix = random_sparse(400, 300, 0.5, 1);
  const Dense dense = to_dense(matrix);
  Dense mirrored(300, std::vector<double>(400));
  for (Index r = 0; r < 400; ++r) {
    for (Index c = 0; c < 300; ++c) mirrored[c][r] = dense[r][c];
  }
  for (const int threads : {1, 7}) {
    const SparseMatrix transposed = transpose(matrix, {.threads = threads});
    validate_structure(transposed, {});
    CHECK(to_dense(transposed) == mirrored);
  }
}

TEST_CASE("a transpose of chosen rows numbers them in their order") {
  const SparseMatrix matrix = to_sparse({{1, 0, 4}, {2, 0, 0}, {0, 5, 3}});
  CHECK(to_dense(transpose(matrix, std::vector<Index>{2, 0}, {})) == Dense{{0, 1}, {5, 0}, {3, 4}});
}

TEST_CASE("a tall matrix is transposed in stripes, whose products add up to the whole") {
  const SparseMatrix matrix = random_sparse(200'000, 4, 0.3, 2);
  REQUIRE(transpose_in_stripes(matrix, 64, {}).size() == 3);
  BasicMatrix<double> x(matrix.rows, 1);
  std::vector<double> expected(matrix.columns);
  for (Index row = 0; row < matrix.rows; ++row) {
    x(row, 0) = row % 101;
    for (Offset at = matrix.offsets[row]; at < matrix.offsets[row + 1]; ++at) {
      expected[matrix.indices[at]] += matrix.values[at] * x(row, 0);
    }
  }
  BasicMatrix<double> y(matrix.columns, 1);
  y(0, 0) = 1e9;
  SparseOperator(matrix, Context()).apply(Transpose::yes, x, y, {});
  for (Index c = 0; c < matrix.columns; ++c)
    CHECK(y(c, 0) == doctest::Approx(expected[c]).epsilon(1e-12));
}

TEST_CASE(
    "a matrix with very full columns multiplies as its transpose would, at any thread count") {
  const SparseMatrix matrix = random_sparse(40'000, 20, 0.8, 3);
  REQUIRE(is_tall(matrix.columns, matrix.entries()));
  const SparseMatrix transposed = transpose(matrix, {});
  Matrix x(matrix.columns, 18);
  for (std::size_t r = 0; r < x.rows(); ++r) x(r, r % 18) = r % 2 == 0 ? 1 : -1;
  const auto product = [&](const LinearOperator& a, int threads) {
    Matrix image;
    Matrix z(x.rows(), x.columns());
    a.apply_gram(Transpose::no, x, image, z, {.threads = threads});
    return std::move(z).release();
  };
  const Buffer<float> expected = product(SparseOperator(matrix, transposed), 1);
  for (const int threads : {1, 3})
    CHECK(product(SparseOperator(matrix, Context()), threads) == expected);
}

TEST_CASE("components join across the stripes that threads take") {
  // Each third of the rows links one pair of columns, and the last column stands alone.
  SparseMatrix matrix{300'000, 5};
  for (Index row = 0; row < matrix.rows; ++row) {
    matrix.indices.insert(matrix.indices.end(), {2 - row / 100'000, 3 - row / 100'000});
    matrix.offsets.push_back(matrix.entries());
  }
  matrix.values.resize(matrix.entries());
  CHECK(column_components(matrix, {.threads = 3}) == std::vector<Index>{0, 0, 0, 0, 4});
}

TEST_CASE("filtering keeps the chosen entries in place") {
  const SparseMatrix matrix = to_sparse({{1, 0, 4}, {2, 0, 0}, {0, 5, 3}});
  const SparseMatrix high =
      filter_entries(matrix, {}, [&](Offset at) { return matrix.values[at] >= 3; });
  CHECK(to_dense(high) == Dense{{0, 0, 4}, {0, 0, 0}, {0, 5, 3}});
}

TEST_CASE("malformed CSR arrays are refused") {
  const auto check_refused = [](const SparseMatrix& matrix) {
    check_error([&] { validate_structure(matrix, {}); }, ErrorCode::bad_data, {"CSR"});
  };
  check_refused({1, 3, {0, 3}, {0, 1}, {1, 1}});
  check_refused({1, 3, {0, 2}, {1, 1}, {1, 1}});
  check_refused({1, 3, {0, 2}, {1, 3}, {1, 1}});
  check_refused({1, 3, {0, 2}, {0, 1}, {1}});
}

}  // namespace sparserec::testing
