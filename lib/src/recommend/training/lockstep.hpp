// RowSolver::improve, for rows whose entries are spread over stripes of the fixed side, and perhaps
// over a cluster. The rows take each step together. So a pass fetches each stripe's vectors from
// memory once for all rows, and one sum across the processes completes it: a vector for each row,
// where forming the equations would take a matrix.
#pragma once

#include <span>

#include "recommend/training/row_solver.hpp"

namespace sparserec {

/// Consecutive rows of a matrix, of which every stripe and process has some entries.
struct SharedRows {
  std::span<const SparseMatrix> stripes;  ///< As from transpose_in_stripes().
  Index first = 0;
  std::span<const double> weights;  ///< Σ w over all processes, from row `first` on.
};

/// `unknowns` has a row for each weight. They start and end the same on every process.
void improve_in_lockstep(const SharedRows& rows, const Objective& objective, const FixedSide& fixed,
                         kernels::Stopping stopping, MatrixRef unknowns, const Context& context);

}  // namespace sparserec
