#include "scorers/neighborhood.hpp"

#include <vector>

#include "similarity/selection.hpp"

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
    if (scratch_.spread.size() < columns) scratch_.spread.resize(columns, unrated);
    own_ = room_in(scratch_.own, row.size() + 1).data();
    other_ = room_in(scratch_.other, row.size() + 1).data();
    for (std::size_t i = 0; i < row.size(); ++i) scratch_.spread[row.indices[i]] = row.values[i];
  }
  Intersector(const Intersector&) = delete;
  Intersector& operator=(const Intersector&) = delete;
  ~Intersector() {
    for (const Index column : row_.indices) scratch_.spread[column] = unrated;
  }

  Shared with(SparseRow other) const {
    const float* spread = scratch_.spread.data();
    std::size_t count = 0;
    for (std::size_t i = 0; i < other.size(); ++i) {
      const float value = spread[other.indices[i]];
      own_[count] = value;
      other_[count] = other.values[i];
      count += is_rated(value);
    }
    return {{own_, count}, {other_, count}};
  }

 private:
  struct Scratch {
    std::vector<float> spread, own, other;
  };
  static Scratch& scratch_of_thread() {
    thread_local Scratch scratch;
    return scratch;
  }

  SparseRow row_;
  Scratch& scratch_;
  float* own_;
  float* other_;
};

double mean_deviation(const NeighborMean& mean, std::span<const float> similarities,
                      std::span<const float> deviations, Selector& selector) {
  const SparseRow nearest = selector.select(similarities, {}, {mean.neighbors});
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
  const double offset = center.mean + center.user_bias(rated);
  for (std::size_t j = 0; j < rated.size(); ++j) {
    result[j] = static_cast<float>(rated.values[j] - offset - center.items[rated.indices[j]]);
  }
}

void NeighborMean::predict_by_items(SparseRow rated, SparseView similar_items,
                                    std::span<const Index> items, std::span<float> ratings) const {
  std::vector<float> own(rated.size());
  deviations(rated, own.data());
  const Intersector history({rated.indices, own}, similar_items.columns);
  const double offset = center.mean + center.user_bias(rated);
  Selector selector;
  for (std::size_t i = 0; i < items.size(); ++i) {
    const auto [deviations, similarities] = history.with(similar_items.row(items[i]));
    const double shift = mean_deviation(*this, similarities, deviations, selector);
    ratings[i] = static_cast<float>(offset + center.items[items[i]] + shift);
  }
}

void NeighborMean::predict_by_users(SparseRow rated, SparseRow similar_users,
                                    SparseView item_deviations, std::span<const Index> items,
                                    std::span<float> ratings) const {
  const Intersector users(similar_users, item_deviations.columns);
  const double offset = center.mean + center.user_bias(rated);
  Selector selector;
  for (std::size_t i = 0; i < items.size(); ++i) {
    const auto [similarities, deviations] = users.with(item_deviations.row(items[i]));
    const double shift = mean_deviation(*this, similarities, deviations, selector);
    ratings[i] = static_cast<float>(offset + center.items[items[i]] + shift);
  }
}

}  // namespace sparserec
