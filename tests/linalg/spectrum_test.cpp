#include "linalg/spectrum.hpp"

#include <algorithm>
#include <cmath>

#include "base/random.hpp"
#include "kernels/instruction_sets.hpp"
#include "linalg/dense.hpp"
#include "support/testing.hpp"

namespace sparserec::testing {
namespace {

/// XᵀX for a random X of `rank` rows, whose columns shrink by `grading` each.
SmallMatrix random_gram(std::size_t n, std::size_t rank, double scale, double grading) {
  Random random(n, "gram");
  SmallMatrix x(rank, n);
  for (std::size_t r = 0; r < rank; ++r) {
    for (std::size_t c = 0; c < n; ++c) x(r, c) = scale * std::pow(grading, c) * random.normal();
  }
  return transposed(x) * x;
}

double distance(const SmallMatrix& a, const SmallMatrix& b) {
  double sum = 0;
  for (std::size_t i = 0; i < a.rows(); ++i) {
    for (std::size_t j = 0; j < a.rows(); ++j) sum += std::abs(a(i, j) - b(i, j));
  }
  return sum;
}

}  // namespace

TEST_CASE("a spectrum has Eigen's values, and orthonormal vectors that rebuild the matrix") {
  for (const std::size_t n : {1, 2, 7, 16, 17, 50}) {
    for (const SmallMatrix& s :
         {random_gram(n, 2 * n, 1, 1), random_gram(n, 1, 1e-60, 1), random_gram(n, n, 1e60, 1e-4),
          SmallMatrix(n, n), plus_identity(random_gram(n, 2, 1, 1), 3)}) {
      CAPTURE(n);
      std::vector<double> packed(n * n);
      for (std::size_t i = 0; i < n; ++i) std::copy_n(s.row(i).begin(), n, &packed[i * n]);
      const std::vector<double> expected = symmetric_eigen(packed, n);
      kernels::for_each_instruction_set([&] {
        const Spectrum spectrum(s, {.threads = 2});
        for (std::size_t k = 0; k < n; ++k)
          CHECK(std::abs(spectrum.values[k] - expected[k]) <= 1e-13 * expected[0]);
        CHECK(distance(spectrum.power(1), s) <= 1e-12 * expected[0]);
        CHECK(distance(spectrum.power(0), plus_identity({n, n}, 1)) < 1e-11);
      });
    }
  }
}

TEST_CASE("a spectrum of what is not finite is refused") {
  for (const double value : {std::nan(""), HUGE_VAL}) {
    SmallMatrix s = random_gram(5, 9, 1, 1);
    s(3, 1) = value;
    check_error([&] { const Spectrum spectrum(s); }, ErrorCode::numerical);
  }
}

}  // namespace sparserec::testing
