// Algebra on small matrices in double, such as covariances and changes of basis.
#pragma once

#include <cstddef>

#include "base/matrix.hpp"
#include "sparserec/context.hpp"

namespace sparserec {

using SmallMatrix = BasicMatrix<double>;

SmallMatrix operator*(const SmallMatrix& a, const SmallMatrix& b);
SmallMatrix operator*(double factor, SmallMatrix a);
SmallMatrix& operator+=(SmallMatrix& a, const SmallMatrix& b);
SmallMatrix transposed(const SmallMatrix& a);
/// Tᵀ S T
SmallMatrix congruent(const SmallMatrix& s, const SmallMatrix& t);
/// A + value · I
SmallMatrix plus_identity(SmallMatrix a, double value);

/// A B, for a tall A.
Matrix product(MatrixView a, const SmallMatrix& b, const Context& context);
/// AᵀA, for a tall A.
SmallMatrix scatter_matrix(MatrixView a, const Context& context);

}  // namespace sparserec
