// The fixed rule by which the SVD chooses its solver.
#pragma once

#include "linalg/gram_eigenpairs.hpp"

namespace sparserec {

/// `entries` are those of all the processes, and so are `rows`.
SvdSolver faster_solver(double rows, double columns, double entries, const SvdRequest& request);

}  // namespace sparserec
