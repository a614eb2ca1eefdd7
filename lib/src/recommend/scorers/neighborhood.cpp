#include "recommend/scorers/neighborhood.hpp"

#include <cstdint>
#include <vector>

#include "base/matrix.hpp"
#include "linalg/csr.hpp"
#include "linalg/top_k.hpp"

namespace sparserec {
namespace {

/// Finds what other rows share with one row, which it spreads over an array. The array stays with
/// the thread, blank between uses, so that a query costs its own size and not the catalogue's.
class Intersector {
 public:
  struct Shared {
    std::span<const float> own;
    std::span<const float> other;
  };

  Intersector(SparseRow row, Index columns) : row_(row), scratch_(scratch_of_thread()) {
    room_in(scratch_.is_own, columns);
    room_in(scratch_.spread, columns);
    room_in(scratch_.found, row.size() + 1);
    room_in(scratch_.own, row.size());
    room_in(scratch_.other, row.size());
    for (std::size_t i = 0; i < row.size(); ++i) {
      scratch_.is_own[row.indices[i]] = 1;
      scratch_.spread[row.indices[i]] = row.values[i];
    }
  }
  Intersector(const Intersector&) = delete;
  Intersector& operator=(const Intersector&) = delete;
  ~Intersector() {
    for (const Index column : row_.indices) scratch_.is_own[column] = 0;
  }

  // Few entries are shared, so the search reads only indices and flags, which fit the first cache.
  Shared with(SparseRow other) const {
    const std::uint8_t* const is_own = scratch_.is_own.data();
    Index* const found = scratch_.found.data();
    std::size_t count = 0;
#pragma GCC unroll 4
    for (Index i = 0; i < other.size(); ++i) {
      found[count] = i;
      count += is_own[other.indices[i]];
    }
    for (std::size_t i = 0; i < count; ++i) {
      scratch_.own[i] = scratch_.spread[other.indices[found[i]]];
      scratch_.other[i] = other.values[found[i]];
    }
    return {{scratch_.own.data(), count}, {scratch_.other.data(), count}};
  }

 private:
  struct Scratch {
    std::vector<std::uint8_t> is_own;
    std::vector<Index> found;
    std::vector<float> spread, own, other;
  };
  static Scratch& scratch_of_thread() {
    thread_local Scratch scratch;
    return scratch;
  }

  SparseRow row_;
  Scratch& scratch_;
};

double mean_deviation(const NeighborMean& mean, std::span<const float> similarities,
                      std::span<const float> deviations, Selector& selector) {
  const SparseRow nearest = selector.select(similarities);
  if (nearest.empty()) return no_estimate;
  double sum = 0;
  double weight = mean.reg;
  for (std::size_t i = 0; i < nearest.size(); ++i) {
    sum += double{nearest.values[i]} * deviations[nearest.indices[i]];
    weight += nearest.values[i];
  }
  return sum / weight;
}

}  // namespace

void NeighborMean::deviations(SparseRow rated, float* result) const {
  const double offset = center.offset(rated);
  for (std::size_t j = 0; j < rated.size(); ++j) {
    result[j] = static_cast<float>(rated.values[j] - offset - center.items[rated.indices[j]]);
  }
}

void NeighborMean::predict_by_items(SparseRow rated, SparseView similar_items,
                                    std::span<const Index> items, std::span<float> ratings) const {
  std::vector<float> own(rated.size());
  deviations(rated, own.data());
  const Intersector history({rated.indices, own}, similar_items.columns);
  const double offset = center.offset(rated);
  Selector selector({neighbors});
  for (std::size_t i = 0; i < items.size(); ++i) {
    const auto [deviations, similarities] = history.with(similar_items.row(items[i]));
    if (i + 1 < items.size()) prefetch(similar_items.row(items[i + 1]));
    const double shift = mean_deviation(*this, similarities, deviations, selector);
    ratings[i] = static_cast<float>(offset + center.items[items[i]] + shift);
  }
}

void NeighborMean::predict_by_users(SparseRow rated, SparseRow similar_users,
                                    SparseView item_deviations, std::span<const Index> items,
                                    std::span<float> ratings) const {
  const Intersector users(similar_users, item_deviations.columns);
  const double offset = center.offset(rated);
  Selector selector({neighbors});
  for (std::size_t i = 0; i < items.size(); ++i) {
    const auto [similarities, deviations] = users.with(item_deviations.row(items[i]));
    const double shift = mean_deviation(*this, similarities, deviations, selector);
    ratings[i] = static_cast<float>(offset + center.items[items[i]] + shift);
  }
}

}  // namespace sparserec
