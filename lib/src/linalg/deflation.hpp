// The largest eigenpairs of AᵀA, or of AAᵀ, by runs of Spectra with deflation.
#pragma once

#include "linalg/gram_eigenpairs.hpp"
#include "linalg/operator.hpp"
#include "sparserec/context.hpp"

namespace sparserec {

/// What follows a run that converges on nothing: a larger basis, or at once an error.
enum class Persistence { widen, give_up };

GramEigenpairs<double> spectra_eigenpairs(const LinearOperator& a, Transpose side,
                                          const SvdRequest& request, Persistence persistence,
                                          const Context& context);

}  // namespace sparserec
