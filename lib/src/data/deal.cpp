#include "data/deal.hpp"

#include <algorithm>
#include <numeric>

#include "base/memory.hpp"
#include "data/footprint.hpp"
#include "linalg/csr.hpp"

namespace sparserec {
namespace {

constexpr std::size_t kept_parts = 3;
using Hands = std::array<EventArrays, kept_parts>;

void count_hands(SparseView all, const Parts& parts, Hands& hands, const Context& context) {
  for (EventArrays& hand : hands)
    hand.entries = {all.rows, all.columns, large_vector<Offset>(all.rows + Offset{1}, context)};
  for_each_row(all, context, [&](Index row) {
    const auto own = std::span(parts).subspan(all.offsets[row], all.row_size(row));
    for (std::size_t p = 0; p < kept_parts; ++p) {
      Index count = 0;
      for (const Part part : own) count += part == static_cast<Part>(p) ? 1 : 0;
      hands[p].entries.offsets[row + 1] = count;
    }
  });
  for (EventArrays& hand : hands) {
    std::vector<Offset>& offsets = hand.entries.offsets;
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  }
}

/// `column_of(hand)` is where that hand's values go.
template <class T, class ColumnOf>
void deal_column(SparseView all, std::span<const T> values, const Parts& parts, Hands& hands,
                 const Context& context, const ColumnOf& column_of) {
  for (EventArrays& hand : hands)
    resize_large(column_of(hand), hand.entries.offsets.back(), context);
  parallel_for(context, all.rows, row_grain(all), [&](Block rows) {
    for (std::size_t p = 0; p < kept_parts; ++p) {
      const std::vector<Offset>& offsets = hands[p].entries.offsets;
      T* to = column_of(hands[p]).data() + offsets[rows.begin];
      const T* const end = to + (offsets[rows.end] - offsets[rows.begin]);
      // No branch on the part, which may be a coin toss: an unwanted value is written over.
      for (Offset at = all.offsets[rows.begin]; to < end; ++at) {
        *to = values[at];
        to += parts[at] == static_cast<Part>(p) ? 1 : 0;
      }
    }
  });
}

}  // namespace

Hands deal_events(Events events, const Parts& parts, const Context& context) {
  const SparseView all = events.entries;
  const Events taken = std::move(events);
  EventArrays* const sole = sole_arrays(taken);
  Hands hands;
  count_hands(all, parts, hands, context);
  const auto deal = [&](auto values, const auto& column_of) {
    deal_column(all, values, parts, hands, context, column_of);
    if (sole != nullptr) std::exchange(column_of(*sole), {});
  };
  deal(all.indices, [](EventArrays& arrays) -> auto& { return arrays.entries.indices; });
  deal(all.values, [](EventArrays& arrays) -> auto& { return arrays.entries.values; });
  if (!taken.times.empty())
    deal(taken.times, [](EventArrays& arrays) -> auto& { return arrays.times; });
  return hands;
}

double dealing_memory(const Events& events) {
  const double offsets = sparse_bytes(kept_parts * (events.entries.rows + 1.0), 0);
  return offsets + (sole_arrays(events) != nullptr ? 4.0 * events.size() : footprint(events));
}

}  // namespace sparserec
