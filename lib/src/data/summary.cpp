#include "sparserec/summary.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/strings.hpp"
#include "data/id_table.hpp"
#include "data/interpret.hpp"
#include "linalg/csr.hpp"

namespace sparserec {
namespace {

Activity describe_activity(std::vector<Index> sizes, Offset entries) {
  if (sizes.empty()) return {};
  std::ranges::sort(sizes);
  const auto busiest = std::span(sizes).last((sizes.size() + 9) / 10);
  return {sizes.front(),
          sizes[(sizes.size() - 1) / 2],
          sizes.back(),
          static_cast<Index>(std::ranges::count(sizes, 0U)),
          static_cast<Index>(std::ranges::count(sizes, 1U)),
          std::accumulate(busiest.begin(), busiest.end(), 0.0) / std::max<Offset>(entries, 1)};
}

/// A bar for each value if they are few. Otherwise ten of equal width, or for counts equal ratio.
std::vector<ValueRange> make_histogram(const std::vector<ValueRange>& bins,
                                       const Ratings& ratings) {
  constexpr std::size_t most_steps = 21;
  constexpr std::size_t bars = 10;
  if (bins.size() <= most_steps) return bins;
  const bool by_ratio = !ratings.interpretation().is_explicit() && bins.front().low >= 0;
  const auto place = [&](double value) { return by_ratio ? std::log1p(value) : value; };
  const double start = place(bins.front().low);
  const double width = (place(bins.back().high) - start) / bars;
  std::vector<ValueRange> histogram(bars, {bins.back().high, bins.front().low, 0});
  for (const float value : ratings.matrix().values) {
    if (!is_rated(value)) continue;
    histogram[std::min(bars - 1, static_cast<std::size_t>((place(value) - start) / width))].add(
        value);
  }
  std::erase_if(histogram, [](const ValueRange& bar) { return bar.count == 0; });
  return histogram;
}

std::optional<std::pair<std::string, std::string>> find_lookalikes(const Ids& ids) {
  IdTable forms;
  for (Index i = 0; i < ids.size(); ++i) {
    std::string form = ascii_lower(trim(ids[i]));
    if (form.ends_with(".0")) form.pop_back();
    if (form.ends_with('.')) form.pop_back();
    if (const Index first = forms.insert(form); first != i) {
      return std::pair{std::string(ids[first]), std::string(ids[i])};
    }
  }
  return std::nullopt;
}

}  // namespace

Summary summarize(const Ratings& ratings) {
  const SparseView matrix = ratings.matrix();
  Summary summary;
  summary.density =
      matrix.entries() / std::max(1.0, static_cast<double>(matrix.rows) * matrix.columns);
  double sum = 0;
  for (const float value : matrix.values) {
    summary.unrated += is_rated(value) ? 0 : 1;
    summary.liked += ratings.interpretation().is_liked(value) ? 1 : 0;
    sum += is_rated(value) ? value : 0;
  }
  if (const std::vector<ValueRange> bins = bin_values(matrix.values); !bins.empty()) {
    summary.mean = sum / (matrix.entries() - summary.unrated);
    summary.min = bins.front().low;
    summary.max = bins.back().high;
    summary.histogram = make_histogram(bins, ratings);
  }
  if (!ratings.times().empty()) {
    const auto [first, last] = std::ranges::minmax(ratings.times());
    summary.first_time = first;
    summary.last_time = last;
  }
  summary.users = describe_activity(row_sizes(matrix), matrix.entries());
  summary.items = describe_activity(column_sizes(matrix, {.threads = 1}), matrix.entries());
  summary.lookalike_ids = find_lookalikes(ratings.users());
  if (!summary.lookalike_ids) summary.lookalike_ids = find_lookalikes(ratings.items());
  return summary;
}

}  // namespace sparserec
