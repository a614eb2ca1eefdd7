#include "data/events.hpp"

#include <algorithm>
#include <functional>
#include <limits>

#include "base/all_reduce.hpp"
#include "base/fail.hpp"
#include "linalg/csr.hpp"

namespace sparserec {
namespace {

/// Its type tells our owners from a caller's.
struct DeleteArrays : std::default_delete<EventArrays> {};

}  // namespace

std::vector<std::size_t> EventRow::oldest_first() const {
  std::vector<std::size_t> places = consecutive<std::size_t>(size());
  if (!std::ranges::is_sorted(times)) {
    std::ranges::sort(places, {},
                      [&](std::size_t place) { return std::pair(times[place], place); });
  }
  return places;
}

Events Events::owning(SparseMatrix entries, std::vector<Time> times) {
  const std::shared_ptr<EventArrays> arrays(new EventArrays{std::move(entries), std::move(times)},
                                            DeleteArrays());
  return {arrays->entries, arrays->times, arrays};
}

EventArrays* sole_arrays(const Events& events) {
  if (events.owner.use_count() != 1 || std::get_deleter<DeleteArrays>(events.owner) == nullptr)
    return nullptr;
  return static_cast<EventArrays*>(const_cast<void*>(events.owner.get()));
}

EventArrays select_events(const Events& events, std::span<const std::uint8_t> keep,
                          const Context& context) {
  const SparseView all = events.entries;
  EventArrays kept{filter_entries(all, context, [&](Offset at) { return keep[at] != 0; })};
  if (events.times.empty()) return kept;
  const std::vector<Offset>& offsets = kept.entries.offsets;
  resize_large(kept.times, offsets.back(), context);
  parallel_for(context, all.rows, row_grain(all), [&](Block rows) {
    Offset at = all.offsets[rows.begin];
    for (Offset to = offsets[rows.begin]; to < offsets[rows.end]; ++at) {
      kept.times[to] = events.times[at];
      to += keep[at] != 0 ? 1 : 0;
    }
  });
  return kept;
}

void validate_events(const Events& events, const Context& context) {
  validate_structure(events.entries, context, RowOrder::any);
  if (!events.times.empty() && events.times.size() != events.size()) {
    fail(ErrorCode::bad_data, "{} events need as many times, or none; got {}", events.size(),
         events.times.size());
  }
}

std::vector<Time> first_times(const Events& events, const Context& context) {
  const std::span<const Index> items = events.entries.indices;
  std::vector<Time> firsts(events.entries.columns, std::numeric_limits<Time>::max());
  for (Offset at = 0; at < events.size(); ++at)
    firsts[items[at]] = std::min(firsts[items[at]], events.times[at]);
  const std::vector<Time> of_all = all_gather(context, firsts);
  for (std::size_t i = 0; i < of_all.size(); ++i)
    firsts[i % firsts.size()] = std::min(firsts[i % firsts.size()], of_all[i]);
  return firsts;
}

bool has_order(const Ratings& ratings, const Context& context) {
  return ratings.is_ordered() || times_vary(ratings.events().times, context);
}

bool times_vary(std::span<const Time> times, const Context& context) {
  const auto change = std::ranges::adjacent_find(times, std::not_equal_to());
  std::vector<Time> own;
  if (!times.empty()) own = {times[0], change == times.end() ? times[0] : change[1]};
  const std::vector<Time> all = all_gather(context, own);
  return std::ranges::adjacent_find(all, std::not_equal_to()) != all.end();
}

}  // namespace sparserec
