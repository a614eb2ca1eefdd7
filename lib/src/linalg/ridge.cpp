#include "linalg/ridge.hpp"

#include "base/fail.hpp"
#include "base/memory.hpp"
#include "linalg/conjugate_gradient.hpp"
#include "linalg/rows.hpp"

namespace sparserec {

// W = Xᵀ A, where (X Xᵀ + reg I) A = Y. The columns share the system, so they iterate as one
// vector.
Matrix ridge_regression(const LinearOperator& x, Matrix y, double reg, const Context& context) {
  constexpr std::size_t most_steps = 5000;
  const std::size_t width = y.columns();
  require_memory(context, sizeof(float) * padded(width) * (3.0 * x.rows() + 2.0 * x.columns()),
                 "the ridge regression");
  Matrix weights(x.columns(), width);
  Matrix change(x.columns(), width);
  Matrix image(x.rows(), width);
  Matrix direction(x.rows(), width);
  const ConjugateGradient::Vectors vectors{.residual = y, .direction = direction, .image = image};
  ConjugateGradient solver({most_steps, 1e-4F});
  for (solver.start(vectors, context); solver.is_running();) {
    checkpoint(context, {"ridge regression", solver.steps()});
    x.apply(Transpose::yes, direction.view(), change.ref(), context);
    x.apply(Transpose::no, change.view(), image.ref(), context);
    add_scaled(reg, direction, image, context);
    const double length = solver.step(vectors, inner_product(direction, image, context), context);
    add_scaled(length, change, weights, context);
  }
  if (solver.steps() == most_steps) {
    fail(ErrorCode::numerical, "a ridge regression did not converge; raise the regularisation");
  }
  return weights;
}

}  // namespace sparserec
