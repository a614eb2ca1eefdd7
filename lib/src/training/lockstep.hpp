// RowSolver::improve, for rows whose entries are spread over a cluster. The rows take each step
// together, so that one sum across the processes completes a pass for them all: a vector for each
// row, where forming the equations would take a matrix.
#pragma once

#include <span>

#include "training/row_solver.hpp"

namespace sparserec {

/// Consecutive rows of a matrix, of which every process has some entries.
struct SharedRows {
  SparseView entries;
  Index first = 0;
  std::span<const double> weights;  ///< Σ w over all processes, from row `first` on.
};

/// `unknowns` has a row for each weight. They start and end the same on every process.
void improve_in_lockstep(const SharedRows& rows, const Objective& objective, const FixedSide& fixed,
                         kernels::Stopping stopping, MatrixRef unknowns, const Context& context);

}  // namespace sparserec
