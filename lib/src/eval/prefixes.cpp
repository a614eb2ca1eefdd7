#include "eval/prefixes.hpp"

#include <algorithm>
#include <array>
#include <tuple>
#include <unordered_set>
#include <utility>

#include "base/random.hpp"
#include "data/repeats.hpp"

namespace sparserec {

Session::Session(const Fold& fold, Index user, std::uint64_t seed) {
  struct Event {
    std::tuple<Time, std::size_t, std::uint64_t> key;
    Index item;
    float value;
  };
  const std::array parts{&fold.train, fold.histories ? &*fold.histories : nullptr,
                         &fold.whole_test()};
  std::vector<Event> events;
  bool has_times = true;
  for (std::size_t p = 0; p < parts.size(); ++p) {
    const EventRow row = parts[p] != nullptr ? parts[p]->events().row(user) : EventRow();
    has_times &= row.times.size() == row.size();
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::uint64_t tie = parts[p]->is_ordered() ? i : scramble(seed + i);
      events.push_back(
          {{row.times.empty() ? 0 : row.times[i], p, tie}, row.items[i], row.values[i]});
    }
  }
  if (!has_times) std::ranges::for_each(events, [](Event& event) { get<0>(event.key) = 0; });
  std::ranges::sort(events, {}, &Event::key);
  for (const auto& [key, item, value] : events) {
    items.push_back(item);
    values.push_back(value);
    if (has_times) times.push_back(get<0>(key));
    is_tested.push_back(get<1>(key) + 1 == parts.size());
  }
}

std::vector<Index> prefix_targets(const Session& session, const Interpretation& meaning,
                                  bool keeps_seen) {
  std::vector<Index> places;
  std::unordered_set<Index> seen;
  for (Index at = 0; at < session.size(); ++at) {
    const bool counts = keeps_seen || seen.insert(session.items[at]).second;
    if (counts && at > 0 && session.is_tested[at] && meaning.is_liked(session.values[at]))
      places.push_back(at);
  }
  return places;
}

GrowingHistory::GrowingHistory(Session session, const Renumbering& items,
                               const Interpretation& meaning)
    : session_(std::move(session)), items_(items), meaning_(meaning) {}

Query GrowingHistory::query(std::size_t count, Snapshot& snapshot) {
  for (; taken_ < count; ++taken_) {
    const Index item = items_.narrow(session_.items[taken_]);
    if (item == no_index) continue;
    const float value = session_.values[taken_];
    session_.items[known_] = item;
    session_.values[known_] = value;
    if (!session_.times.empty()) session_.times[known_] = session_.times[taken_];
    ++known_;

    const std::size_t place = std::ranges::lower_bound(seen_items_, item) - seen_items_.begin();
    if (place < seen_items_.size() && seen_items_[place] == item) {
      seen_values_[place] = merged_value(std::array{seen_values_[place], value}, meaning_.feedback);
    } else {
      seen_items_.insert(seen_items_.begin() + place, item);
      seen_values_.insert(seen_values_.begin() + place, value);
    }
  }
  snapshot.items = seen_items_;
  snapshot.values = seen_values_;
  Query query = snapshot.storage.make(std::nullopt, {snapshot.items, snapshot.values}, meaning_);
  query.events = {std::span(session_.items).first(known_), std::span(session_.values).first(known_),
                  std::span(session_.times).first(session_.times.empty() ? 0 : known_)};
  query.is_oldest_first = true;
  return query;
}

}  // namespace sparserec
