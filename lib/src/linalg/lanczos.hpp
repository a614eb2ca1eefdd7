// The largest eigenpairs of AᵀA, or of AAᵀ, by block Lanczos.
#pragma once

#include <optional>

#include "linalg/gram_eigenpairs.hpp"
#include "linalg/operator.hpp"
#include "sparserec/context.hpp"

namespace sparserec {

/// There is no result if T is float and the matrix needs double.
template <class T>
std::optional<GramEigenpairs<T>> block_eigenpairs(const LinearOperator& a, Transpose side,
                                                  const SvdRequest& request,
                                                  const Context& context);

}  // namespace sparserec
