// What an ensemble reads from a history itself, beside the scores of its parts. Time is counted in
// paces: lengths of a backtest's window.
#pragma once

#include <array>
#include <cmath>
#include <span>
#include <vector>

#include "base/matrix.hpp"
#include "recommend/query.hpp"
#include "recommend/stored_model.hpp"

namespace sparserec {

/// What kind of user this is. Each weight of an ensemble is linear in these: 1, and three numbers
/// from −1 to 1, for the length of the history, its recent part, and the age of the items in it.
inline constexpr std::size_t trait_count = 4;
using Traits = std::array<float, trait_count>;
inline constexpr Traits no_traits{1};

/// Of an item that the user has had.
enum OwnSignal : std::uint8_t {
  own_presence,     ///< 1
  own_events,       ///< log of its events,
  own_events_slow,  ///< with a half-life of four paces,
  own_events_fast,  ///< and of one.
  own_idle_time,    ///< log of the time since the last of them.
  own_return_rate,  ///< log of the share of its users who came back to it.
  own_signal_count,
};

/// The logarithm of a time in paces, which stays finite at 0.
inline double log_age(double paces) { return std::log(0.05 + std::max(paces, 0.0)); }

struct HistoryProfile {
  Traits traits = no_traits;
  std::vector<float> counts;  ///< For each positive, its events; without times, its count.
  Matrix own;                 ///< positives × OwnSignal, if the query keeps seen items.
};

class HistorySignals {
 public:
  /// Opens what training/item_signals stores.
  explicit HistorySignals(const StoredModel& model);

  bool uses_times() const { return days_ > 0; }
  /// Ages run to the end of the training data, or to a later event of the history. Events without
  /// a time have only just happened.
  HistoryProfile profile(const Query& query) const;

 private:
  double days_;
  double end_;
  std::span<const Time> births_;
  std::span<const float> return_rates_;
};

}  // namespace sparserec
