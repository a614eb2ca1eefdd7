#include "linalg/solver_choice.hpp"

namespace sparserec {

SvdSolver faster_solver(double, double, double, const SvdRequest& request) {
  return request.rank == 1 ? SvdSolver::spectra : SvdSolver::block;
}

}  // namespace sparserec
