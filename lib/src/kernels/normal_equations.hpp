// One small least-squares problem A x = b, solved exactly on one thread.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "base/matrix.hpp"
#include "sparserec/sparse_matrix.hpp"

namespace sparserec::kernels {

/// The terms Σ w_j v_j v_jᵀ of A and Σ t_j v_j of b, where v_j is row `rows[j]` of `vectors`.
struct Observations {
  MatrixView vectors;
  std::span<const Index> rows;
  std::span<const float> targets;
  std::span<const float> weights;  ///< None negative. Empty means that all are 1.
  bool has_intercept = false;      ///< Each v_j ends with a further 1.

  std::size_t unknowns() const { return vectors.columns + (has_intercept ? 1 : 0); }
};

/// Holds its own scratch space: keep one for each thread. Vectors are padded rows.
class NormalEquations {
 public:
  explicit NormalEquations(std::size_t unknowns);

  /// A. Only its upper triangle counts.
  MatrixRef matrix() { return matrix_.ref().row_range(0, unknowns_); }
  std::span<float> right_side() { return right_side_; }

  /// A = 0 and b = 0
  void clear();
  void add(const Observations& observations);
  /// A += diag(penalties), each raised if need be to where rounding cannot make A singular.
  void add_ridge(std::span<const float> penalties);

  /// Replaces A with U, where A = UᵀU. Throws ErrorCode::numerical unless A is positive definite.
  void factorize();
  /// x ← U⁻ᵀ x
  void solve_lower(std::span<float> x) const;
  /// x ← U⁻¹ x. With z standard normal, U⁻¹(U⁻ᵀ b + z) is a draw from N(A⁻¹b, A⁻¹).
  void solve_upper(std::span<float> x) const;
  /// x ← A⁻¹ x
  void solve(std::span<float> x) const {
    solve_lower(x);
    solve_upper(x);
  }

 private:
  std::size_t unknowns_;
  Matrix matrix_;  ///< With rows of zeros below, so that tiles need no tail.
  Matrix gathered_;
  Buffer<float> right_side_;
  std::vector<float> inverse_pivots_;
};

}  // namespace sparserec::kernels
