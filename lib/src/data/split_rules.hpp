// The rules that assign each entry to a part. Random choices are keyed by an entry's place in the
// canonical order, which neither a file's line order nor its unrated items can change.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "sparserec/ratings.hpp"

namespace sparserec {

inline constexpr std::size_t max_folds = 100;

enum class Part : std::uint8_t { train, test, history, neither };

/// One for each entry of the matrix or, from the rules that go by time, for each event.
using Parts = std::vector<Part>;

/// The nearest whole number to `share` of `count`.
Offset share_of(Offset count, double share);

/// Tests the entries that a shuffle puts in the places [begin, end).
Parts hold_out_entries(const Ratings& ratings, Offset begin, Offset end, const Context& context);

/// Tests the last `count` events of each user, who reveals the `revealed` ones before those. A user
/// who has no further event is left whole.
Parts hold_out_last(const Ratings& ratings, std::size_t count, std::size_t revealed,
                    const Context& context);

/// Tests the latest `count` events of all.
Parts hold_out_latest(const Ratings& ratings, Offset count, const Context& context);

/// Tests the events at `start` or later.
Parts hold_out_from(const Ratings& ratings, Time start, const Context& context);

/// Tests the events in the window, and leaves out those after it.
Parts hold_out_window(const Ratings& ratings, Window window, const Context& context);

/// Whether events at several times were merged into one, so that a cut in time would leak.
inline bool has_lost_repeats(const Ratings& ratings) {
  return !ratings.times().empty() && !ratings.contents().log && ratings.provenance().duplicates > 0;
}

/// The times of the events. Throws, with the cause, if there are none or all are equal.
std::span<const Time> usable_times(const Ratings& ratings, const Context& context);

/// The earliest of the latest `count` times, of which there are as many.
Time time_of_latest(std::span<const Time> times, Offset count, const Context& context);

/// Takes `share` of the users who have two entries or more. Each reveals the share `history` of
/// their entries and is tested on the rest, with at least one on either side. On ordered data it
/// cuts the events, and the first are revealed.
Parts hold_out_users(const Ratings& ratings, double share, double history, const Context& context);

/// Tests every entry of `share` of the items that have any.
Parts hold_out_items(const Ratings& ratings, double share, const Context& context);

}  // namespace sparserec
