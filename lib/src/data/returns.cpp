#include "data/returns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "base/loops.hpp"
#include "data/counts.hpp"

namespace sparserec {
namespace {

/// Nets one pair's events, whose places are oldest first. A return cancels the latest purchases
/// before it, and what is left of it the next ones. Returns whether the pair is left with anything.
bool net_pair(std::span<const std::size_t> places, std::span<float> counts,
              std::span<std::uint8_t> keep) {
  const auto returns = [&](std::size_t place) { return is_return(counts[place]); };
  if (std::ranges::none_of(places, returns)) return true;
  std::vector<std::size_t> purchases;
  double owed = 0;
  for (const std::size_t place : places) {
    keep[place] = 0;
    if (counts[place] > 0) purchases.push_back(place);
    if (returns(place)) owed -= counts[place];
    for (; owed > 0 && !purchases.empty(); purchases.pop_back()) {
      float& bought = counts[purchases.back()];
      const double left = bought - owed;
      const bool is_rounding = bought != std::floor(bought) && std::abs(left) <= 1e-6 * bought;
      owed = is_rounding ? 0 : std::max(-left, 0.0);
      if (is_rounding || left <= 0) continue;
      bought = static_cast<float>(left);
      break;
    }
  }
  for (const std::size_t place : purchases) keep[place] = 1;
  return !purchases.empty();
}

/// Returns how many of the user's pairs are left with nothing.
Offset net_row(const EventRow& row, bool is_ordered, std::span<float> counts,
               std::span<std::uint8_t> keep) {
  if (std::ranges::none_of(counts, is_return)) return 0;
  std::vector<std::size_t> places = consecutive<std::size_t>(row.size());
  // Unless the lines are in order, a return follows the purchases of its own second.
  std::ranges::sort(places, {}, [&](std::size_t place) {
    return std::tuple(row.items[place], row.times.empty() ? 0 : row.times[place],
                      is_ordered ? 0 : -counts[place], place);
  });
  Offset emptied = 0;
  for (std::size_t first = 0, end = 1; first < places.size(); first = end++) {
    while (end < places.size() && row.items[places[end]] == row.items[places[first]]) ++end;
    emptied += net_pair(std::span(places).subspan(first, end - first), counts, keep) ? 0 : 1;
  }
  return emptied;
}

Offset net_rows(EventArrays& events, bool is_ordered, std::span<std::uint8_t> keep,
                const Context& context) {
  SparseMatrix& entries = events.entries;
  const Events view = events.view();
  return parallel_sum<Offset>(context, entries.rows, row_grain(entries), [&](Block block) {
    Offset emptied = 0;
    for (Index user = block.begin; user < block.end; ++user) {
      const EventRow row = view.row(user);
      const Offset first = entries.offsets[user];
      emptied += net_row(row, is_ordered, std::span(entries.values).subspan(first, row.size()),
                         keep.subspan(first, row.size()));
    }
    return emptied;
  });
}

}  // namespace

Offset count_returns(const Events& events, const Context& context) {
  return static_cast<Offset>(sum_values(events.entries, context, is_return));
}

Message settle_returns(EventArrays& events, Offset returns, Returns rule, bool is_ordered,
                       const Context& context) {
  std::vector<std::uint8_t> keep(events.entries.entries());
  std::ranges::transform(events.entries.values, keep.begin(), std::not_fn(is_return));
  const Offset emptied = rule == Returns::net ? net_rows(events, is_ordered, keep, context) : 0;
  events = select_events(events.view(), keep, context);
  if (rule == Returns::drop) return fmt::format("returns (negative counts) left out: {}", returns);
  return fmt::format(
      "returns (negative counts) taken off their purchases: {}. Pairs left out for ending at 0 or "
      "less: {}. ⟦returns=drop⟧ would keep the purchases",
      returns, total_count(emptied, context));
}

}  // namespace sparserec
