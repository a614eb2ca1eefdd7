// The largest singular triplets of an operator: A ≈ U Σ Vᵀ.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "base/matrix.hpp"
#include "linalg/operator.hpp"
#include "sparserec/context.hpp"

namespace sparserec {

struct SvdRequest {
  /// Capped at the smaller side. Past the matrix's own rank, the values are exactly 0.
  std::size_t rank = 0;
  /// Stops short of `rank`, at the fewest values whose squares add up to this.
  std::optional<double> energy;
  /// The relative error allowed in each value. A vector's residual is near its square root.
  double tolerance = 1e-6;
  /// Values up to this are rounding errors of the operator, and come back as 0.
  double negligible = 0;
  /// The factors of a nearby matrix, to start from. Both or neither; their rank may differ.
  MatrixView start_left;
  MatrixView start_right;
  /// Settles for what this many products with AᵀA give, converged or not. A warm start makes a
  /// block as wide as the rank, and then 2 is the least that improves on it.
  std::optional<std::size_t> max_steps;
};

/// U and V have orthonormal columns. In each column of V, the entry of largest size is positive.
struct SvdFactors {
  Matrix left;                 ///< U: rows × rank.
  std::vector<double> values;  ///< Largest first.
  Matrix right;                ///< V: columns × rank.
};

/// Throws ErrorCode::numerical if it does not converge. Among several processes, `a`
/// holds this process's rows, and so does U.
SvdFactors truncated_svd(const LinearOperator& a, const SvdRequest& request,
                         const Context& context);

}  // namespace sparserec
