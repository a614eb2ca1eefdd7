#pragma once

#include <optional>
#include <string_view>

#include "sparserec/events.hpp"

namespace sparserec {

/// Seconds, milliseconds, microseconds or nanoseconds since 1970, or an ISO 8601 date or time.
std::optional<Time> parse_time(std::string_view text);

}  // namespace sparserec
