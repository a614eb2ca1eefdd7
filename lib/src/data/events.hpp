#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "sparserec/context.hpp"
#include "sparserec/ratings.hpp"

namespace sparserec {

/// Events in arrays of their own, which may still change.
struct EventArrays {
  SparseMatrix entries;
  std::vector<Time> times;

  Events view() const { return {entries, times}; }
  Events share() && { return Events::owning(std::move(entries), std::move(times)); }
};

/// The arrays behind events that Events::owning made, if nobody else shares them; or else null.
EventArrays* sole_arrays(const Events& events);

/// Those whose flag in `keep` is not 0.
EventArrays select_events(const Events& events, std::span<const std::uint8_t> keep,
                          const Context& context);

/// Throws ErrorCode::bad_data unless the arrays are laid out as Events describes.
void validate_events(const Events& events, const Context& context);

/// For each item, the time of its first event; or the latest time there is, if it has none.
std::vector<Time> first_times(const Events& events, const Context& context);

/// Whether each user's events have an order: by their places, or by times that differ.
bool has_order(const Ratings& ratings, const Context& context);

inline constexpr const char* no_order_advice =
    "this data has no times that differ. If its rows, or the items on its lines, stand in order of "
    "time, give "
    "⟦ordered⟧. A random split loses that order, and ⟦split=last⟧ keeps it";

/// Whether any two times differ, among those of all the users.
bool times_vary(std::span<const Time> times, const Context& context);

}  // namespace sparserec
