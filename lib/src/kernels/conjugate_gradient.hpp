// One small least-squares problem, solved by preconditioned conjugate gradients on one thread. Its
// matrix is never formed, so a step costs O(observations × unknowns).
// linalg/conjugate_gradient.hpp has the plain version.
#pragma once

#include <cstddef>
#include <span>

#include "kernels/normal_equations.hpp"

namespace sparserec::kernels {

/// A x = b, with A = diag(ridge) + Σ w_j v_j v_jᵀ and b = Σ t_j v_j. The spans are padded rows.
struct RidgeProblem {
  Observations observations;
  std::span<const float> ridge;
  std::span<const float> preconditioner;  ///< Of A: the preconditioner.
};

struct Stopping {
  std::size_t steps = 0;
  float tolerance = 0;  ///< The share of its first size that the residual may keep.
};

/// What a pass makes of s_j = v_j · x.
enum class Pass {
  residual,   // y += Σ (t_j − w_j s_j) v_j
  product,    // y += Σ w_j s_j v_j
  curvature,  // Σ w_j s_j², with half the work
};

/// One pass over the observations. Of Pass::curvature it returns the sum, and leaves y alone.
float run_pass(Pass kind, const Observations& seen, std::span<const float> x, std::span<float> y);

/// Holds its own scratch space: keep one for each thread.
class ConjugateGradient {
 public:
  explicit ConjugateGradient(std::size_t unknowns) : scratch_(4, unknowns) {}

  /// Each step lowers xᵀA x − 2 bᵀx. True if the tolerance was met before the last step.
  bool improve(const RidgeProblem& problem, Stopping stopping, std::span<float> x);

 private:
  Matrix scratch_;
};

}  // namespace sparserec::kernels
