#pragma once

#include "base/matrix.hpp"
#include "linalg/operator.hpp"

namespace sparserec {

/// The W that minimises ‖X W − Y‖² + reg ‖W‖², by conjugate gradients. Throws ErrorCode::numerical
/// if they do not converge.
Matrix ridge_regression(const LinearOperator& x, Matrix y, double reg, const Context& context);

}  // namespace sparserec
