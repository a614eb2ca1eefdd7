#include "linalg/inverse.hpp"

#include "linalg/products.hpp"
#include "support/least_squares.hpp"

namespace sparserec::testing {

TEST_CASE("the blocked inverse equals the dense one, from the lower triangle alone") {
  for (const std::size_t n : {1, 17, 144, 301}) {
    CAPTURE(n);
    Matrix matrix = gram(normal_matrix(40, n, n), {});
    std::vector<double> expected(n * n);
    for (std::size_t r = 0; r < n; ++r) {
      matrix(r, r) += 10;
      std::copy_n(&matrix(r, 0), n, &expected[r * n]);
      std::ranges::fill(matrix.row(r).first(n).subspan(r + 1), 99.0F);
    }
    invert_positive_definite(expected, n);
    Matrix again = matrix;
    invert_in_place(matrix, {.threads = 1});
    invert_in_place(again, {.threads = 3});
    for (std::size_t r = 0; r < n; ++r) {
      check_near(matrix.row(r), {&expected[r * n], &expected[r * n] + n}, 1e-6);
    }
    CHECK(std::move(matrix).release() == std::move(again).release());
  }
}

TEST_CASE("a matrix that is not positive definite has no blocked inverse") {
  Matrix zeros(3, 3);
  check_error([&] { invert_in_place(zeros, {}); }, ErrorCode::numerical);
}

}  // namespace sparserec::testing
