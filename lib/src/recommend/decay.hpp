// Old events count for less: an event of age a weighs 2^(−a / half_life).
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/settings.hpp"
#include "data/time.hpp"
#include "recommend/query.hpp"

namespace sparserec {

inline double decay(double seconds_old, double half_life_days) {
  return std::exp2(-std::max(seconds_old, 0.0) / (half_life_days * seconds_per_day));
}

/// The `half_life` of each model whose definition says that it decays.
Parameter decay_parameter();

/// What that parameter does. In training, ages run to the end of the log.
class Decay {
 public:
  /// None for a model that lacks the parameter.
  explicit Decay(const Settings& settings);

  explicit operator bool() const { return half_life_ > 0; }

  /// It stops falling after ten half-lives, so that old items keep their neighbours, and one event
  /// that is dated far ahead does not erase a history.
  float weight(double seconds_old) const {
    return static_cast<float>(std::max(decay(seconds_old, half_life_), 0x1p-10));
  }

  /// For each of the query's positives, by the time from its latest event to the history's. They
  /// are all 1 without decay, or without times.
  std::vector<float> weights(const Query& query) const;

 private:
  double half_life_;
};

}  // namespace sparserec
