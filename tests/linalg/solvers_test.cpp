#include <cmath>

#include "linalg/dense.hpp"
#include "linalg/sparse_cholesky.hpp"
#include "support/testing.hpp"

namespace sparserec::testing {
namespace {

using Values = std::vector<double>;

void check_near(const Values& found, const Values& expected) {
  REQUIRE(found.size() == expected.size());
  for (std::size_t i = 0; i < found.size(); ++i) CHECK(std::abs(found[i] - expected[i]) < 1e-12);
}

SparseCholesky factorize(const Dense& dense, const Context& context = {}, double max_flops = 1e6) {
  const SparseMatrix matrix = to_sparse(dense);
  return {matrix, Values(matrix.values.begin(), matrix.values.end()), context, max_flops};
}

/// Its dense first row must be ordered last.
const Dense arrow{{9, 1, 2, 3}, {1, 2, 0, 0}, {2, 0, 4, 0}, {3, 0, 0, 5}};

}  // namespace

TEST_CASE("dense solvers read the lower triangle") {
  Values matrix{4, 99, 2, 3};
  invert_positive_definite(matrix, 2);
  check_near(matrix, {0.375, -0.25, -0.25, 0.5});

  matrix = {1, 99, 99, 0, 2, 99, 0, 2, 5};
  check_near(symmetric_eigen(matrix, 3), {6, 1, 1});
  check_near({matrix[0], matrix[2] / matrix[1], matrix[1] * matrix[1]}, {0, 2, 0.2});
}

TEST_CASE("a dense system that is not positive definite is refused") {
  for (Values matrix : {Values{1, 2, 2, 1}, Values{1, 0, 0, std::nan("")}}) {
    check_error([&] { invert_positive_definite(matrix, 2); }, ErrorCode::numerical);
  }
}

#if SPARSEREC_CHOLMOD
TEST_CASE("the sparse Cholesky factor solves, and rebuilds the permuted matrix") {
  const SparseCholesky cholesky = factorize(arrow);
  Values right_side{29, 5, 14, 23};
  cholesky.solve(right_side);
  check_near(right_side, {1, 2, 3, 4});

  CHECK(cholesky.upper_factor().entries() == 7);
  const Dense upper = to_dense(cholesky.upper_factor());
  const std::vector<Index> order = cholesky.permutation();
  for (std::size_t i = 0; i < 4; ++i) {
    for (std::size_t j = 0; j < 4; ++j) {
      double sum = 0;
      for (const Values& row : upper) sum += row[i] * row[j];
      CHECK(sum == doctest::Approx(arrow[order[i]][order[j]]));
    }
  }
}

TEST_CASE("a sparse Cholesky factor that is too costly, or does not exist, is refused") {
  check_error([] { factorize(arrow, {.memory_limit = 100}); }, ErrorCode::out_of_memory);
  check_error([] { factorize(arrow, {}, 5); }, ErrorCode::unsupported, {"operations"});
  check_error([] { factorize({{1, 2}, {2, 1}}); }, ErrorCode::numerical, {"positive definite"});
}
#else
TEST_CASE("a build without CHOLMOD says how to get one with it") {
  check_error([] { factorize(arrow); }, ErrorCode::unsupported, {"SPARSEREC_CHOLMOD"});
}
#endif

}  // namespace sparserec::testing
