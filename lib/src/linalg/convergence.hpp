// When a run of block Lanczos may stop, and which of its Ritz pairs can then be trusted.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "linalg/band.hpp"
#include "sparserec/context.hpp"

namespace sparserec {

/// What one run is after. Values here are eigenvalues of AᵀA.
struct RunGoal {
  std::size_t count = 0;
  std::optional<double> energy;  ///< Stops short of `count`, where the values add up to this.
  double tolerance = 0;          ///< Relative, in the square roots of the values.
  double floor = 0;              ///< Values up to this are out of reach.
  bool is_double = false;
  bool is_partial = false;  ///< Another run will follow, away from this one's vectors.
};

struct ConvergenceCheck {
  std::vector<RitzPair> pairs;  ///< The largest, converged or not.
  std::size_t wanted = 0;       ///< How many of them meet the goal, or lie above the floor.
  std::size_t converged = 0;    ///< How many of those, from the first on.
  /// The end of the first converged value with as many copies as a block has columns. It may have
  /// more, which this run cannot see, so the pairs after it are in doubt.
  std::optional<std::size_t> saturated;
  bool reaches_floor = false;
};

/// A cheap look at the slowest pair: how many steps to wait before a check is worth its cost.
std::size_t steps_to_wait(const SymmetricBand& band, const RunGoal& goal, const Context& context);

ConvergenceCheck check_convergence(const SymmetricBand& band, const RunGoal& goal,
                                   const Context& context);

}  // namespace sparserec
