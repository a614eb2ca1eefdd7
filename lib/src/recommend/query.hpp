#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "base/function_ref.hpp"
#include "sparserec/ratings.hpp"

namespace sparserec {

/// When some items would be rated, for a model whose predictions depend on the time.
struct Timestamps {
  std::span<const Index> items;  ///< Ascending.
  std::span<const Time> times;   ///< One for each.

  std::optional<Time> find(Index item) const {
    const auto found = std::ranges::lower_bound(items, item);
    if (found == items.end() || *found != item) return std::nullopt;
    return times[found - items.begin()];
  }
};

/// A history in the forms that scorers want, and whose it is.
struct Query {
  /// A user of the training data, whose stored state may be used. Without one, fold in.
  std::optional<Index> user;
  SparseRow seen;      ///< Everything. Some values may be `unrated`.
  SparseRow rated;     ///< The entries with a value.
  SparseRow positive;  ///< All but the disliked. Values are counts on implicit data, else 1.
  EventRow events;     ///< What `seen` was merged from, with its repeats, order and times.
  Timestamps timestamps;
  bool is_oldest_first = false;  ///< Whether `events` are known to stand in order of time.
  bool keeps_seen = false;       ///< Whether the list may hold the history's own items.

  /// Calls `visit(place in positive, place in events)` for each event of a positive item.
  template <class Visit>
  void for_each_positive_event(const Visit& visit) const {
    const std::span<const Index> items = positive.indices;
    auto found = items.begin();
    for (std::size_t event = 0; event < events.size() && !items.empty(); ++event) {
      // Stored events mostly stand in the order of their items, which spares the search.
      const Index item = events.items[event];
      if (*found < item && found + 1 != items.end()) ++found;
      if (*found != item) found = std::lower_bound(items.begin(), items.end() - 1, item);
      if (*found == item) visit(found - items.begin(), event);
    }
  }
};

/// Holds what a query points to, until the next call of make().
class QueryStorage {
 public:
  Query make(std::optional<Index> user, SparseRow seen, const Interpretation& interpretation);

  /// Adds an event to the history of a new user. Either all have a time, or none has.
  void add(Index item, float value, std::optional<Time> time);
  bool has_added() const { return !added_.items.empty(); }
  /// Puts a user's stored events before those that were added. If only the stored ones have times,
  /// the others follow the end of the log.
  void put_first(EventRow stored, FunctionRef<Time()> end_of_log);
  /// The query of the events that were added, of which the next ones will know nothing.
  Query make(const Interpretation& interpretation);

 private:
  struct Row {
    std::vector<Index> items;
    std::vector<float> values;
    std::vector<Time> times;
  };

  Row added_;
  Row events_;
  Row merged_;
  std::vector<Index> indices_;
  std::vector<float> values_;
};

}  // namespace sparserec
