// The `solver` parameter of the models that rest on the truncated SVD.
#pragma once

#include <string>

#include "base/settings.hpp"
#include "sparserec/svd.hpp"

namespace sparserec {

inline Parameter svd_solver_parameter() {
  return {.name = "solver",
          .domain = one_of({"either", "block", "spectra"}),
          .default_value = "auto",
          .help = "of the SVD; auto is either: the faster, then the other if it does not converge"};
}

/// Not to one of the two, which would forgo the other.
inline void resolve_svd_solver(Settings& settings) { settings.resolve("solver", "either"); }

inline SvdSolver svd_solver(const Settings& settings) {
  const std::string& name = settings.text("solver");
  if (name == "block") return SvdSolver::block;
  return name == "spectra" ? SvdSolver::spectra : SvdSolver::automatic;
}

}  // namespace sparserec
