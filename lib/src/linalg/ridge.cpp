#include "linalg/ridge.hpp"

#include <utility>

#include "base/fail.hpp"
#include "base/memory.hpp"
#include "base/parallel.hpp"
#include "kernels/vector.hpp"

namespace sparserec {
namespace {

constexpr std::size_t grain = 4096;

double inner_product(const Matrix& a, const Matrix& b, const Context& context) {
  return parallel_sum<double>(context, a.rows(), grain, [&](Block block) {
    double sum = 0;
    for (std::size_t r = block.begin; r < block.end; ++r) sum += kernels::dot(a.row(r), b.row(r));
    return sum;
  });
}

/// Y += a X
void add_scaled(double a, const Matrix& x, Matrix& y, const Context& context) {
  parallel_for(context, x.rows(), grain, [&](Block block) {
    for (std::size_t r = block.begin; r < block.end; ++r)
      kernels::add_scaled(a, x.row(r), y.row(r));
  });
}

}  // namespace

// W = Xᵀ A, where (X Xᵀ + reg I) A = Y. The columns share the system, so they iterate as one
// vector.
Matrix ridge_regression(const LinearOperator& x, Matrix y, double reg, const Context& context) {
  constexpr std::size_t most_steps = 5000;
  constexpr double tolerance = 1e-4;
  const std::size_t width = y.columns();
  require_memory(context, sizeof(float) * padded(width) * (3.0 * x.rows() + 2.0 * x.columns()),
                 "the ridge regression");
  Matrix weights(x.columns(), width);
  Matrix change(x.columns(), width);
  Matrix image(x.rows(), width);
  Matrix direction = y;
  Matrix residual = std::move(y);
  double error = inner_product(residual, residual, context);
  const double goal = tolerance * tolerance * error;
  for (std::size_t step = 0; error > goal; ++step) {
    if (step == most_steps) {
      fail(ErrorCode::numerical, "a ridge regression did not converge; raise the regularisation");
    }
    checkpoint(context, {"ridge regression", step});
    x.apply(Transpose::yes, direction.view(), change.ref(), context);
    x.apply(Transpose::no, change.view(), image.ref(), context);
    add_scaled(reg, direction, image, context);
    const double length = error / inner_product(direction, image, context);
    add_scaled(length, change, weights, context);
    add_scaled(-length, image, residual, context);

    const double before = std::exchange(error, inner_product(residual, residual, context));
    image = residual;
    add_scaled(error / before, direction, image, context);
    std::swap(direction, image);
  }
  return weights;
}

}  // namespace sparserec
