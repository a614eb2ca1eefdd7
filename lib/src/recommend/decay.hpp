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

/// Whether the settings ask for any decay.
inline bool is_decaying(const Settings& settings) {
  return settings.has("half_life") && settings.real("half_life") > 0;
}

/// A history's event that is dated more than `reach` seconds after the training data is taken to be
/// at its end, so that one wrong date does not make all the others old.
inline double credible_time(Time time, double end, double reach) {
  return time > end + reach ? end : time;
}

/// What that parameter does.
class Decay {
 public:
  /// None.
  Decay() = default;
  /// `end` is that of the training data.
  Decay(double half_life_days, double end) : half_life_(half_life_days), end_(end) {}

  explicit operator bool() const { return half_life_ > 0; }

  /// In training, where ages run to the end of the log.
  float weight_at(Time time) const { return weight(end_ - time); }

  /// For each of the query's positives, by the time from its latest event to the history's. They
  /// are all 1 without decay, or without times.
  std::vector<float> weights(const Query& query) const;

 private:
  /// It stops falling, so that old items keep their neighbours.
  static constexpr int most_halvings = 10;
  float weight(double seconds_old) const {
    return static_cast<float>(std::max(decay(seconds_old, half_life_), 1.0 / (1 << most_halvings)));
  }

  double half_life_ = 0;
  double end_ = 0;
};

}  // namespace sparserec
