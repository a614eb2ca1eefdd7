#pragma once

#include <array>

#include "data/events.hpp"
#include "data/split_rules.hpp"

namespace sparserec {

/// The events of each Part but the last, in that order. If they are the only copy, each of their
/// arrays is freed as soon as it has been dealt.
std::array<EventArrays, 3> deal_events(Events events, const Parts& parts, const Context& context);

/// What that holds at most, beside the events and `parts`.
double dealing_memory(const Events& events);

}  // namespace sparserec
