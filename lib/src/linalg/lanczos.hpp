// The largest eigenpairs of AᵀA, or of AAᵀ, by block Lanczos.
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

constexpr Transpose opposite(Transpose side) {
  return side == Transpose::no ? Transpose::yes : Transpose::no;
}

template <class T>
struct GramEigenpairs {
  std::vector<double> values;
  BasicMatrix<T> vectors;
  /// They come from one basis, which makes their images under A orthogonal too.
  bool is_one_run = false;
};

/// Of BᵀB, where B is that side of A. The request's rank is from 1 to B's smaller side. There is no
/// result if T is float and the matrix needs double.
template <class T>
std::optional<GramEigenpairs<T>> gram_eigenpairs(const LinearOperator& a, Transpose side,
                                                 const SvdRequest& request, const Context& context);

}  // namespace sparserec
