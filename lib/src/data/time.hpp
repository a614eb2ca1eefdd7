#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

#include "sparserec/events.hpp"

namespace sparserec {

inline constexpr std::int64_t seconds_per_day = 86'400;

/// Seconds, milliseconds, microseconds or nanoseconds since 1970, or an ISO 8601 date or time.
std::optional<Time> parse_time(std::string_view text);

/// The seconds since midnight of "13:05:59" or "1:05 PM".
std::optional<Time> parse_clock(std::string_view text);

/// Nothing outside 1970 to 2105.
inline std::optional<Time> time_from_seconds(double seconds) {
  const bool fits = seconds >= 0 && seconds <= std::numeric_limits<Time>::max();
  return fits ? std::optional(static_cast<Time>(seconds)) : std::nullopt;
}

/// From a number since 1970, whose size tells its unit. As seconds, 1e11 would be past the year
/// 5000; as milliseconds it is in 1973.
inline std::optional<Time> time_from_epoch(double number) {
  for (int unit = 0; unit < 3 && number >= 1e11; ++unit) number /= 1000;
  return time_from_seconds(number);
}

/// "2024-01-31 13:05:59", or at midnight "2024-01-31".
std::string spell_time(std::int64_t seconds);

}  // namespace sparserec
