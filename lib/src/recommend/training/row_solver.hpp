// The least-squares problem of one user, with the items held fixed, or the reverse. Over vectors p
// and q and optional biases, the objective is
//
//   Σ_entries w (t − b_u − b_i − p_u · q_i)²  +  α Σ_all pairs (p_u · q_i)²  +  penalties.
//
// Ratings have α = 0, w = 1 and t = r − μ. Implicit feedback has α > 0, t = 1 and w its confidence.
// A row's penalties grow with its total weight, α for each pair included.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "kernels/conjugate_gradient.hpp"
#include "recommend/scorers/ridge_fold_in.hpp"

namespace sparserec {

struct Objective {
  double pair_weight = 0;  ///< α
  RidgePenalties penalties;
  bool has_confidence = false;  ///< Without it, the values of implicit feedback are all 1.

  bool is_implicit() const { return pair_weight > 0; }
  /// Σ w
  float weight_of(SparseRow row) const;
};

/// The side that is held fixed. Its vectors stand in the eigenbasis of their Gram matrix, so that
/// the sum over all pairs costs a diagonal, and the rest of a row's matrix is nearly diagonal too.
struct FixedSide {
  ItemFactors factors;
  double rows = 0;                      ///< Those that have entries.
  std::span<const float> eigenvalues;   ///< Σ q², for each coordinate.
  std::span<const float> mean_squares;  ///< The mean of q² over the entries, likewise.
};

/// For one thread. Unknowns are a padded row: the vector, and then the bias if there is one.
class RowSolver {
 public:
  RowSolver(const Objective& objective, const FixedSide& fixed);

  std::span<float> unknowns() { return vectors_.row(0); }

  /// Values are ratings or confidences. The row must last until the next call.
  void set_up(SparseRow row);
  /// For a part of a row, whose whole has the given Σ w.
  void set_up(SparseRow row, float weight);
  /// What a pass needs of a row whose columns count from the fixed side's row `first`.
  kernels::Observations observe(SparseRow row, Index first, kernels::Pass pass);
  const kernels::RidgeProblem& problem() const { return problem_; }
  /// Moves the unknowns towards the solution, and tells whether they reached the tolerance.
  bool improve(kernels::Stopping stopping) {
    return gradient_.improve(problem_, stopping, unknowns());
  }
  /// Sets the unknowns to the solution, and returns the factorised equations.
  const kernels::NormalEquations& solve();

 private:
  std::span<const float> residuals(SparseRow row, Index first);

  Objective objective_;
  FixedSide fixed_;
  kernels::RidgeProblem problem_;
  Matrix vectors_;  ///< The unknowns, the ridge and the rough diagonal.
  std::vector<float> residuals_;
  kernels::ConjugateGradient gradient_;
  std::optional<kernels::NormalEquations> equations_;
};

}  // namespace sparserec
