// Where to look next: a tree-structured Parzen estimator (Bergstra et al. 2011), with one kernel
// over all the parameters. The best quarter of the trials gives a density l, and the rest g. Of
// some draws from l, the one with the highest l / g is tried.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/random.hpp"
#include "sparserec/parameter.hpp"

namespace sparserec {

/// A parameter's search range, mapped on [0, 1].
class Axis {
 public:
  /// The range is widened if it does not hold the default, as on an unusual scale of ratings.
  Axis(const Parameter& parameter, std::optional<double> usual);

  const std::string& name() const { return name_; }
  /// Rounded, so that a SPEC is short and near misses are not tried twice.
  double value_at(double position) const;
  double position_of(double value) const;

 private:
  std::string name_;
  Domain domain_;
  SearchRange range_;
};

struct Observation {
  std::vector<double> values;  ///< One for each axis.
  double loss = 0;             ///< Infinite for a trial that failed.
};

/// Values that have not been tried, or nothing if none can be found. They depend on the arguments
/// alone.
std::optional<std::vector<double>> propose(std::span<const Axis> axes,
                                           std::span<const Observation> history, Random random);

}  // namespace sparserec
