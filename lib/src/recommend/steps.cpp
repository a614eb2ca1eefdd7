#include "recommend/steps.hpp"

#include <algorithm>
#include <utility>

#include "base/loops.hpp"
#include "base/random.hpp"
#include "linalg/csr.hpp"

namespace sparserec {

void store_ties(const Ratings& ratings, Arrays& arrays) {
  arrays.put_number("is_ordered", ratings.is_ordered() ? 1 : 0);
}

Ties stored_ties(const Arrays& arrays) {
  return arrays.number("is_ordered") != 0 ? Ties::by_place : Ties::by_chance;
}

bool is_step(const Query& query, std::size_t at, const Interpretation& meaning) {
  if (meaning.is_disliked(query.events.values[at])) return false;
  if (!meaning.is_explicit() || query.events.size() == query.seen.size()) return true;
  const auto merged = find_entry(query.seen, query.events.items[at]);
  return merged && !meaning.is_disliked(query.seen.values[*merged]);
}

std::vector<Step> latest_steps(const Query& query, std::size_t count, Ties ties,
                               const Interpretation& meaning) {
  const EventRow& events = query.events;
  const auto step = [&](std::size_t at) {
    return Step{events.items[at], events.times.empty() ? 0 : events.times[at]};
  };
  if (events.times.empty() || query.is_oldest_first) {
    std::vector<Step> steps;
    for (std::size_t at = events.size(); at-- > 0 && steps.size() < count;) {
      if (is_step(query, at, meaning)) steps.push_back(step(at));
    }
    return steps;
  }
  std::vector<std::pair<std::uint64_t, std::size_t>> order;
  for (std::size_t at = 0; at < events.size(); ++at) {
    const std::uint64_t time = std::uint64_t{events.times[at]} << 32;
    if (is_step(query, at, meaning))
      order.emplace_back(
          time | (ties == Ties::by_place ? 0 : scramble(time | events.items[at]) >> 32), at);
  }
  count = std::min(count, order.size());
  std::ranges::nth_element(order, order.begin() + count, std::greater());
  order.resize(count);
  std::ranges::sort(order, std::greater());
  return mapped(order, [&](const auto& entry) { return step(entry.second); });
}

}  // namespace sparserec
