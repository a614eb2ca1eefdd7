#pragma once

#include <optional>

#include "data/events.hpp"
#include "sparserec/ratings.hpp"

namespace sparserec {

/// Events as they came, by user: their repeats are not merged, nor their values interpreted.
struct Log {
  Ids users;
  Ids items;
  EventArrays events;
  Feedback feedback = Feedback::implicit;
  ItemMetadata metadata;
  Provenance provenance;
};

/// Merges the repeats, and infers what the values mean.
Ratings make_ratings(Log log, const ValueOptions& options, const Context& context);

/// From logs under the same ids. Repeats are merged within each, and the training part alone
/// decides what the values mean.
Fold make_fold(Log train, Log test, std::optional<Log> histories, const ValueOptions& options,
               const Context& context);

/// Replaces the events of each pair by their sum. Returns how many events that removes.
Offset add_repeats(Log& log, const Context& context);

Message repeats_notice(Offset repeats);

}  // namespace sparserec
