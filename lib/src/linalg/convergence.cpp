#include "linalg/convergence.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <utility>

namespace sparserec {
namespace {

/// A pair's error comes from eigenvectors about a block further down, as the basis holds the nearer
/// ones. Half a block errs on the safe side.
constexpr std::size_t gap_distance = 8;

/// The pairs from `first` up to `last` that rounding errors, in proportion to the largest, spare.
PairRange reachable(const SymmetricBand& band, const RunGoal& goal, std::size_t first,
                    std::size_t last) {
  const double floor = std::max({goal.floor, (goal.is_double ? 1e-7 : 1e-5) * band.bound(),
                                 std::numeric_limits<double>::min()});
  return {first, last, floor, goal.is_double ? 1e-12 : 1e-10};
}

/// A Ritz value is within r of an eigenvalue, and within r² / gap (Parlett 1998, chapter 11).
double value_error(std::span<const RitzPair> pairs, std::size_t i) {
  const double lower = i + gap_distance < pairs.size() ? pairs[i + gap_distance].value : 0;
  const double gap = std::min(pairs[i].value - lower, pairs[i].value / 50);
  const double residual = pairs[i].residual;
  return residual < gap ? residual * residual / gap : residual;
}

/// A pair's error over what is allowed. A vector to be deflated ahead of far smaller values must be
/// almost exact, since what is left of it would pass for one of them.
double excess(std::span<const RitzPair> pairs, std::size_t i, const RunGoal& goal,
              bool reaches_floor) {
  const double in_value = value_error(pairs, i) / (goal.tolerance * pairs[i].value);
  if (!goal.is_double || !(reaches_floor || goal.is_partial)) return in_value;
  return std::max(in_value, pairs[i].residual / (1e-10 * pairs[i].value));
}

/// Pairs until their values add up to the goal's energy. Returns how many that takes.
std::size_t gather_energy(const SymmetricBand& band, const RunGoal& goal,
                          std::vector<RitzPair>& pairs, const Context& context) {
  double missing = *goal.energy;
  std::size_t count = 0;
  for (; count < goal.count && missing > 0; missing -= pairs[count++].value) {
    if (count + gap_distance >= pairs.size()) {
      const double at_least = count == 0 ? 1 : missing / pairs[count - 1].value;
      const std::size_t last = count + gap_distance + 1 + std::min<double>(at_least, band.size());
      for (RitzPair& pair : ritz_pairs(band, reachable(band, goal, pairs.size(), last), context)) {
        pairs.push_back(std::move(pair));
      }
    }
    if (count == pairs.size()) return goal.count;
  }
  return count;
}

std::optional<std::size_t> find_saturated(const ConvergenceCheck& check, std::size_t width) {
  const std::span<const RitzPair> pairs = check.pairs;
  const auto is_copy = [&](std::size_t first, std::size_t i) {
    return pairs[first].value - pairs[i].value <= 1e-5 * pairs[i].value + 2 * value_error(pairs, i);
  };
  for (std::size_t first = 0; first + width <= check.converged; ++first) {
    if (!is_copy(first, first + width - 1)) continue;
    std::size_t end = first + width;
    while (end < check.converged && is_copy(first, end)) ++end;
    return end;
  }
  return std::nullopt;
}

}  // namespace

std::size_t steps_to_wait(const SymmetricBand& band, const RunGoal& goal, const Context& context) {
  if (goal.energy) return band.trace() < *goal.energy ? 1 : 0;
  const std::vector<RitzPair> pairs =
      ritz_pairs(band, reachable(band, goal, goal.count - 1, goal.count + gap_distance), context);
  if (pairs.empty()) return 0;
  // A step seldom gains more than a digit.
  const double digits = std::log10(excess(pairs, 0, goal, false));
  return digits > 0 ? static_cast<std::size_t>(std::ceil(digits)) : 0;
}

ConvergenceCheck check_convergence(const SymmetricBand& band, const RunGoal& goal,
                                   const Context& context) {
  ConvergenceCheck check;
  std::size_t count = goal.count;
  if (goal.energy) {
    count = gather_energy(band, goal, check.pairs, context);
  } else {
    check.pairs = ritz_pairs(band, reachable(band, goal, 0, count + gap_distance), context);
  }
  check.wanted = std::min(count, check.pairs.size());
  check.reaches_floor = check.wanted < std::min(count, band.size());
  while (check.converged < check.wanted &&
         excess(check.pairs, check.converged, goal, check.reaches_floor) <= 1) {
    ++check.converged;
  }
  check.saturated = find_saturated(check, band.width());
  return check;
}

}  // namespace sparserec
