// What the SVD asks of a solver: the largest eigenpairs of BᵀB, where B is one side of A. The
// request's rank is then from 1 to B's smaller side.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "base/matrix.hpp"
#include "sparserec/svd.hpp"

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
  /// The factors of a nearby matrix, for the block solver to start from. Both or neither; their
  /// rank may differ.
  MatrixView start_left;
  MatrixView start_right;
  /// The block solver settles for what this many products with AᵀA give, converged or not. A warm
  /// start makes a block as wide as the rank, and then 2 is the least that improves on it.
  std::optional<std::size_t> max_steps;
  SvdSolver solver = SvdSolver::automatic;
};

template <class T>
struct GramEigenpairs {
  std::vector<double> values;
  BasicMatrix<T> vectors;
  /// True if they come from one basis and their values are of one scale.
  bool has_orthogonal_images = false;
};

}  // namespace sparserec
