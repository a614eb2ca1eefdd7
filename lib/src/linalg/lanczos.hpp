// The largest eigenpairs of AᵀA, or of AAᵀ, by block Lanczos.
#pragma once

#include <optional>
#include <vector>

#include "base/matrix.hpp"
#include "linalg/operator.hpp"
#include "linalg/truncated_svd.hpp"
#include "sparserec/context.hpp"

namespace sparserec {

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
