// Parameters that mean the same in every model that has them.
#pragma once

#include <optional>

#include "base/settings.hpp"

namespace sparserec {

inline Parameter rank_parameter(const char* default_value, SearchRange search,
                                const char* help = "factors for each user and item") {
  return {"rank", integers(1, 4096), default_value, search, help};
}

/// How many neighbours each row keeps.
inline Parameter stored_parameter(const char* default_value, std::optional<SearchRange> search,
                                  const char* help) {
  return {"stored", integers(1, 1e9), default_value, search, help};
}

inline Parameter reg_exponent_parameter(
    const char* default_value,
    const char* help = "the penalty grows as the count of ratings to this power") {
  return {"reg_exponent", reals(0, 1), default_value, {}, help};
}

/// Every ranking model declares it. It chooses the training entries only: a query's disliked items
/// never count as interest.
inline Parameter learn_parameter(const char* default_value) {
  return {.name = "learn",
          .domain = one_of({"liked", "all"}),
          .default_value = default_value,
          .help = "on explicit data, learn from all but the disliked entries, or from all"};
}

}  // namespace sparserec
