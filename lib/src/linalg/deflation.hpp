// The largest eigenpairs of AᵀA, or of AAᵀ, by runs of Spectra with deflation.
#pragma once

#include "linalg/gram_eigenpairs.hpp"
#include "linalg/operator.hpp"
#include "sparserec/context.hpp"

namespace sparserec {

GramEigenpairs<double> spectra_eigenpairs(const LinearOperator& a, Transpose side,
                                          const SvdRequest& request, const Context& context);

}  // namespace sparserec
