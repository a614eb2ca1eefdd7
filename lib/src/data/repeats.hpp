// From events to a matrix, which has one entry for each user and item.
#pragma once

#include <span>
#include <vector>

#include "data/events.hpp"
#include "sparserec/ratings.hpp"

namespace sparserec {

/// Puts each row in order of item, and the repeats of a pair oldest first. Returns the offsets that
/// the rows will have once those are merged.
std::vector<Offset> sort_by_item(EventArrays& events, Feedback feedback, const Context& context);

/// Of a pair's ratings the latest stands, and its counts add. It keeps its latest time.
EventArrays merge_repeats(const Events& sorted, std::vector<Offset> offsets, Feedback feedback,
                          const Context& context);

/// The value of a pair, from those of its events, oldest first.
float merged_value(std::span<const float> values, Feedback feedback);

}  // namespace sparserec
