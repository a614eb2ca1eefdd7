// A block of 16 floats costs about as much in a sparse product as one vector of doubles, and far
// more in dense work, which grows with the sides. So Spectra gains where rows and columns are
// short. Above rank 1 it also needs a second run, to rule out a missed copy, and that loses the
// gain. The benchmark's svd jobs time both solvers on each side of these bounds.
#include "linalg/solver_choice.hpp"

namespace sparserec {

SvdSolver faster_solver(double rows, double columns, double entries, const SvdRequest& request) {
  constexpr std::size_t spectra_max_rank = 1;
  constexpr double spectra_max_density = 32;  // Entries for each row and column.
  const bool suits_spectra = request.rank <= spectra_max_rank &&
                             entries <= spectra_max_density * (rows + columns) &&
                             !request.max_steps;
  return suits_spectra ? SvdSolver::spectra : SvdSolver::block;
}

}  // namespace sparserec
