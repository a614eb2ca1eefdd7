// A return is an event with a negative count.
#pragma once

#include "data/events.hpp"
#include "sparserec/ratings.hpp"

namespace sparserec {

inline bool is_return(float count) { return count < 0; }

/// Among the events of all the users.
Offset count_returns(const Events& events, const Context& context);

/// Leaves none of the `returns` that count_returns found, and says what became of them.
Message settle_returns(EventArrays& events, Offset returns, Returns rule, bool is_ordered,
                       const Context& context);

}  // namespace sparserec
