#include "data/repeats.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <tuple>

#include "base/fail.hpp"
#include "base/radix_sort.hpp"
#include "linalg/csr.hpp"

namespace sparserec {
namespace {

/// Scratch space for sorting one row at a time.
class RowSorter {
 public:
  /// Returns the number of distinct items.
  Index sort(std::span<Index> items, std::span<float> values, std::span<Time> times,
             Feedback feedback) {
    if (ascends(items)) return items.size();
    order_.resize(items.size());
    for (std::size_t i = 0; i < items.size(); ++i) order_[i] = std::uint64_t{items[i]} << 32 | i;
    sort_by_upper_half(order_, std::ranges::max(items), spare_);
    values_.assign(values.begin(), values.end());
    times_.assign(times.begin(), times.end());

    Index distinct = 0;
    for (std::size_t i = 0; i < order_.size(); ++i) {
      items[i] = order_[i] >> 32;
      distinct += i == 0 || items[i] != items[i - 1] ? 1 : 0;
    }
    if (distinct < items.size() && !times.empty()) order_repeats_by_time(items, feedback);
    for (std::size_t i = 0; i < values.size(); ++i)
      values[i] = values_[static_cast<Index>(order_[i])];
    for (std::size_t i = 0; i < times.size(); ++i) times[i] = times_[static_cast<Index>(order_[i])];
    return distinct;
  }

 private:
  // Counts of one time go by size, so that the order of a file's lines leaves no trace.
  void order_repeats_by_time(std::span<const Index> items, Feedback feedback) {
    const auto key = [&](std::uint64_t entry) {
      const auto place = static_cast<Index>(entry);
      return std::tuple(times_[place], feedback == Feedback::implicit ? values_[place] : 0, place);
    };
    for (std::size_t first = 0, end = 1; first < items.size(); first = end++) {
      while (end < items.size() && items[end] == items[first]) ++end;
      std::ranges::sort(std::span(order_).subspan(first, end - first), {}, key);
    }
  }

  std::vector<std::uint64_t> order_;  // Item, then place in the row.
  std::vector<std::uint64_t> spare_;
  std::vector<float> values_;
  std::vector<Time> times_;
};

}  // namespace

std::vector<Offset> sort_by_item(EventArrays& events, Feedback feedback, const Context& context) {
  SparseMatrix& entries = events.entries;
  std::vector<Offset> offsets(entries.offsets.size());
  PerWorker<RowSorter> sorters(context);
  parallel_for(context, entries.rows, row_grain(entries), [&](Block block) {
    for (std::size_t row = block.begin; row < block.end; ++row) {
      const Offset size = entries.offsets[row + 1] - entries.offsets[row];
      if (size > no_index)
        fail(ErrorCode::bad_data, "one user has {} events, and the limit is {}", size, no_index);
      const auto of_row = [&](auto& all) {
        return all.empty() ? std::span(all) : std::span(all).subspan(entries.offsets[row], size);
      };
      offsets[row + 1] = sorters.get(block).sort(of_row(entries.indices), of_row(entries.values),
                                                 of_row(events.times), feedback);
    }
  });
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  return offsets;
}

EventArrays merge_repeats(const Events& sorted, std::vector<Offset> offsets, Feedback feedback,
                          const Context& context) {
  const Offset pairs = offsets.back();
  EventArrays merged{{sorted.entries.rows, sorted.entries.columns, std::move(offsets),
                      large_vector<Index>(pairs, context), large_vector<float>(pairs, context)},
                     large_vector<Time>(sorted.times.empty() ? 0 : pairs, context)};
  parallel_for(context, sorted.entries.rows, row_grain(sorted.entries), [&](Block block) {
    Offset to = merged.entries.offsets[block.begin];
    for (Index user = block.begin; user < block.end; ++user) {
      const auto [items, values, times] = sorted.row(user);
      for (std::size_t first = 0, end = 1; first < items.size(); first = end++, ++to) {
        while (end < items.size() && items[end] == items[first]) ++end;
        merged.entries.indices[to] = items[first];
        merged.entries.values[to] = merged_value(values.subspan(first, end - first), feedback);
        if (!times.empty()) merged.times[to] = times[end - 1];
      }
    }
  });
  return merged;
}

float merged_value(std::span<const float> values, Feedback feedback) {
  if (feedback != Feedback::implicit) return values.back();
  constexpr double largest = std::numeric_limits<float>::max();
  return std::clamp(std::accumulate(values.begin(), values.end(), 0.0), -largest, largest);
}

}  // namespace sparserec
