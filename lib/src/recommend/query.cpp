#include "recommend/query.hpp"

#include <limits>
#include <utility>

#include "data/repeats.hpp"

namespace sparserec {

Query QueryStorage::make(std::optional<Index> user, SparseRow seen,
                         const Interpretation& interpretation) {
  indices_.resize(2 * seen.size());
  values_.resize(2 * seen.size());
  std::size_t rated_end = 0;
  std::size_t positive_end = seen.size();
  for (std::size_t i = 0; i < seen.size(); ++i) {
    const float value = seen.values[i];
    indices_[rated_end] = indices_[positive_end] = seen.indices[i];
    values_[rated_end] = value;
    values_[positive_end] = interpretation.is_explicit() || !is_rated(value) ? 1 : value;
    rated_end += is_rated(value);
    positive_end += !interpretation.is_disliked(value);
  }
  const auto part = [&](std::size_t begin, std::size_t end) {
    return SparseRow{{indices_.data() + begin, end - begin}, {values_.data() + begin, end - begin}};
  };
  return {
      user, seen, part(0, rated_end), part(seen.size(), positive_end), {seen.indices, seen.values}};
}

void QueryStorage::add(Index item, float value, std::optional<Time> time) {
  added_.items.push_back(item);
  added_.values.push_back(value);
  if (time) added_.times.push_back(*time);
}

void QueryStorage::put_first(EventRow stored, FunctionRef<Time()> end_of_log) {
  if (stored.size() == 0) return;
  const Row later = std::exchange(added_, {});
  const bool has_times = !stored.times.empty();
  for (const std::size_t place : stored.oldest_first()) {
    add(stored.items[place], stored.values[place],
        has_times ? std::optional(stored.times[place]) : std::nullopt);
  }
  Time now = has_times && later.times.empty() ? std::max(end_of_log(), added_.times.back()) : 0;
  for (const std::size_t place : EventRow{later.items, later.values, later.times}.oldest_first()) {
    if (now < std::numeric_limits<Time>::max()) ++now;  // Equal times would lose their order.
    const Time time = later.times.empty() ? now : later.times[place];
    add(later.items[place], later.values[place], has_times ? std::optional(time) : std::nullopt);
  }
}

Query QueryStorage::make(const Interpretation& interpretation) {
  events_ = std::exchange(added_, {});
  const EventRow events{events_.items, events_.values, events_.times};
  std::vector<std::size_t> places = events.oldest_first();
  std::ranges::stable_sort(places, {}, [&](std::size_t place) { return events.items[place]; });
  merged_ = {};
  std::vector<float> repeats;
  for (std::size_t i = 0; i < places.size(); ++i) {
    const Index item = events.items[places[i]];
    const float value = events.values[places[i]];
    repeats.push_back(interpretation.is_explicit() || is_rated(value) ? value : 1);
    if (i + 1 < places.size() && events.items[places[i + 1]] == item) continue;
    merged_.items.push_back(item);
    merged_.values.push_back(merged_value(repeats, interpretation.feedback));
    repeats.clear();
  }
  Query query = make(std::nullopt, {merged_.items, merged_.values}, interpretation);
  query.events = events;
  return query;
}

}  // namespace sparserec
