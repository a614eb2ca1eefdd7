// The windows of time that a backtest rolls over.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "sparserec/ratings.hpp"

namespace sparserec {

/// What is unset follows from the times.
struct WindowPlan {
  std::size_t count = 3;
  std::optional<std::int64_t> seconds;
  std::optional<std::int64_t> from;
};

/// The time of the latest event, other than a few that come long after the rest. There are times.
Time end_of_log(std::span<const Time> times, const Context& context);

/// Says so if there are events after that `end`.
void notify_of_stragglers(std::span<const Time> times, Time end, const Context& context);

/// The windows get a round length, and together hold at most the latest 15% or so of the events.
/// Where items are soon stale they are shorter, as long as each has some hundreds of events.
WindowPlan complete(WindowPlan plan, const Events& events, const Context& context);

/// Whether the users are visits: hardly any comes back after a day, or after a tenth of a shorter
/// log. A backtest then finds nobody with a history. There are times.
bool are_sessions(const Events& events, const Context& context);

/// Those of a complete plan that have events, and events before them.
std::vector<Window> usable_windows(const WindowPlan& plan, std::span<const Time> times,
                                   const Context& context);

/// How many events those windows hold.
Offset events_within(const WindowPlan& plan, std::span<const Time> times, const Context& context);

}  // namespace sparserec
