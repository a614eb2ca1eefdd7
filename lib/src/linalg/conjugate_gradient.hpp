// Preconditioned conjugate gradients on A x = b, for a positive definite A. The caller multiplies
// by A between the steps, so A need not be formed, and many systems can share each product.
// kernels/conjugate_gradient.hpp has the same steps fused, for one small regression.
#pragma once

#include <cstddef>

#include "base/matrix.hpp"
#include "kernels/conjugate_gradient.hpp"
#include "sparserec/context.hpp"

namespace sparserec {

class ConjugateGradient {
 public:
  /// Each is a matrix of the same shape, with an entry for each unknown.
  struct Vectors {
    MatrixRef x;         ///< It may be left out, by a caller that follows the steps' lengths.
    MatrixRef residual;  ///< b − A x
    MatrixRef direction;
    MatrixRef image;  ///< A · direction, when a step begins. Scratch space otherwise.
    /// The preconditioner, if any: about A's diagonal. A single column stands for all.
    MatrixView diagonal;
  };

  explicit ConjugateGradient(kernels::Stopping stopping) : stopping_(stopping) {}

  /// Takes the residual, and sets the first direction.
  void start(const Vectors& vectors, const Context& context);
  /// `curvature` is directionᵀ A direction. Returns the multiple of the direction that x moved by.
  double step(const Vectors& vectors, double curvature, const Context& context);

  bool is_running() const { return is_running_; }
  std::size_t steps() const { return steps_; }
  /// The last step needs only the curvature, and no image.
  bool is_last_step() const { return steps_ + 1 >= stopping_.steps; }

 private:
  kernels::Stopping stopping_;
  std::size_t steps_ = 0;
  double size_ = 0;  // The residual's square, in the preconditioner's metric.
  double enough_ = 0;
  bool is_running_ = true;
};

}  // namespace sparserec
