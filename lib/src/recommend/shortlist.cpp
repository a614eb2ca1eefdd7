#include "recommend/shortlist.hpp"

#include <cmath>

#include "kernels/vector.hpp"

namespace sparserec {
namespace {

/// A binary search with no branch on the data, which would be mispredicted half the time.
bool contains(std::span<const Index> sorted, Index item) {
  if (sorted.empty()) return false;
  const Index* base = sorted.data();
  for (std::size_t size = sorted.size(); size > 1; size -= size / 2) {
    base += base[size / 2] <= item ? size / 2 : 0;
  }
  return *base == item;
}

template <class ItemAt>
void scan(Shortlist& list, std::span<const float> scores, const ItemAt& item_at) {
  for (std::size_t i = 0; i < scores.size(); ++i) {
    // Under a narrow filter the threshold stays low, and most scores reach it.
    if (!(scores[i] >= list.threshold()))
      i += kernels::find_at_least(scores.subspan(i), list.threshold());
    if (i < scores.size()) list.consider(item_at(i), scores[i]);
  }
}

}  // namespace

bool Filter::admits(Index item) const {
  return (allowed == nullptr || (*allowed)[item]) && (!only || contains(*only, item)) &&
         !contains(seen, item) && !contains(excluded, item) &&
         (outer == nullptr || outer->admits(item)) && (variety == nullptr || variety->admits(item));
}

Shortlist::Shortlist(std::size_t count, const Filter& filter, Recipe::Evidence evidence,
                     std::optional<std::uint64_t> tie_seed, std::span<const Index> popularity)
    : filter_(filter),
      evidence_(evidence),
      selector_({count, -INFINITY}, 256, {tie_seed, popularity}) {}

void Shortlist::offer(std::span<const Index> items, std::span<const float> scores) {
  scan(*this, scores, [&](std::size_t i) { return items[i]; });
}

void Shortlist::offer_run(Index first, std::span<const float> scores) {
  scan(*this, scores, [&](std::size_t i) { return static_cast<Index>(first + i); });
}

void Shortlist::consider(Index item, float score) {
  const auto has_evidence = [&] {
    return evidence_.minimum == 0 || evidence_.counts[item] >= evidence_.minimum;
  };
  if (score < lowest_score_ && has_evidence() && !contains(filter_.seen, item))
    lowest_score_ = score;
  if (filter_.admits(item) && has_evidence()) selector_.offer(item, score);
}

}  // namespace sparserec
