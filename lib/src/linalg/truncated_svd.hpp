// The largest singular triplets of an operator: A ≈ U Σ Vᵀ.
#pragma once

#include <vector>

#include "base/matrix.hpp"
#include "linalg/gram_eigenpairs.hpp"
#include "linalg/operator.hpp"
#include "sparserec/context.hpp"

namespace sparserec {

/// U and V have orthonormal columns. In each column of V, the entry of largest size is positive.
struct SvdFactors {
  Matrix left;                 ///< U: rows × rank.
  std::vector<double> values;  ///< Largest first.
  Matrix right;                ///< V: columns × rank.
  SvdSolver solver = SvdSolver::block;
};

/// Throws ErrorCode::numerical if it does not converge. Among several processes, `a`
/// holds this process's rows, and so does U.
SvdFactors truncated_svd(const LinearOperator& a, const SvdRequest& request,
                         const Context& context);

}  // namespace sparserec
