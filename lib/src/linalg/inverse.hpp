#pragma once

#include "base/matrix.hpp"
#include "sparserec/context.hpp"

namespace sparserec {

/// Replaces a large symmetric matrix, of which it reads the lower triangle, with its whole inverse.
/// It takes n³/2 multiplications, threaded, and O(n) further memory. Throws ErrorCode::numerical
/// unless the matrix is positive definite.
void invert_in_place(MatrixRef matrix, const Context& context);

}  // namespace sparserec
