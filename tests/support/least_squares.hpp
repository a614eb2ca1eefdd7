// Least squares the slow and obvious way, in double.
#pragma once

#include <algorithm>
#include <vector>

#include "base/random.hpp"
#include "kernels/normal_equations.hpp"
#include "linalg/dense.hpp"
#include "support/testing.hpp"

namespace sparserec::testing {

inline Matrix normal_matrix(std::size_t rows, std::size_t columns, std::uint64_t seed) {
  Matrix matrix(rows, columns);
  Random random(seed, "test matrix");
  for (std::size_t r = 0; r < rows; ++r) {
    for (std::size_t c = 0; c < columns; ++c) matrix(r, c) = static_cast<float>(random.normal());
  }
  return matrix;
}

/// A⁻¹ b, from the lower triangle of a positive definite A.
inline std::vector<double> plain_solve(std::vector<double> a, const std::vector<double>& b) {
  invert_positive_definite(a, b.size());
  std::vector<double> x(b.size());
  for (std::size_t at = 0; at < a.size(); ++at) x[at / b.size()] += a[at] * b[at % b.size()];
  return x;
}

/// Solves (diag(ridge) + Σ w v vᵀ) x = Σ t v.
inline std::vector<double> plain_ridge(const kernels::Observations& seen,
                                       std::span<const float> ridge) {
  const std::size_t n = seen.unknowns();
  std::vector<double> a(n * n);
  std::vector<double> b(n);
  for (std::size_t j = 0; j < seen.rows.size(); ++j) {
    std::vector<double> v(n, 1);
    std::copy_n(seen.vectors.row(seen.rows[j]).begin(), seen.vectors.columns, v.begin());
    const double weight = seen.weights.empty() ? 1 : seen.weights[j];
    for (std::size_t r = 0; r < n; ++r) {
      b[r] += seen.targets[j] * v[r];
      for (std::size_t c = 0; c <= r; ++c) a[r * n + c] += weight * v[r] * v[c];
    }
  }
  for (std::size_t r = 0; r < n; ++r) a[r * n + r] += ridge[r];
  return plain_solve(a, b);
}

/// `found` may go on with padding, which must be zero.
inline void check_near(std::span<const float> found, const std::vector<double>& expected,
                       double tolerance = 1e-4) {
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < found.size(); ++i) {
    wrong += i < expected.size() ? !(std::abs(found[i] - expected[i]) <= tolerance) : found[i] != 0;
  }
  CHECK(wrong == 0);
}

/// Rows, targets and weights for `count` observations of `vectors`.
struct RandomObservations {
  RandomObservations(std::size_t count, std::size_t rank) : vectors(normal_matrix(50, rank, rank)) {
    Random random(count, "test observations");
    for (std::size_t j = 0; j < count; ++j) {
      rows.push_back(random.below(vectors.rows()));
      targets.push_back(static_cast<float>(random.normal()));
      weights.push_back(static_cast<float>(2 * random.uniform()));
    }
  }

  kernels::Observations view(bool is_weighted, bool has_intercept) const {
    return {vectors, rows, targets, std::span(weights).first(is_weighted ? rows.size() : 0),
            has_intercept};
  }

  Matrix vectors;
  std::vector<Index> rows;
  std::vector<float> targets;
  std::vector<float> weights;
};

}  // namespace sparserec::testing
