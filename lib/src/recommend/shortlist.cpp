#include "recommend/shortlist.hpp"

#include <algorithm>
#include <cmath>

#include "base/random.hpp"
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
  for (std::size_t i = 0;; ++i) {
    i += kernels::find_at_least(scores.subspan(i), list.threshold());
    if (i == scores.size()) return;
    list.consider(item_at(i), scores[i]);
  }
}

}  // namespace

bool Filter::admits(Index item) const {
  return (!only || contains(*only, item)) && !contains(seen, item) && !contains(excluded, item);
}

Shortlist::Shortlist(std::size_t count, const Filter& filter, Recipe::Evidence evidence,
                     std::optional<std::uint64_t> tie_seed, std::span<const Index> popularity)
    : count_(count),
      filter_(filter),
      evidence_(evidence),
      tie_seed_(tie_seed),
      popularity_(popularity),
      threshold_(count == 0 ? INFINITY : -INFINITY) {
  heap_.reserve(std::min<std::size_t>(count, 128));
}

void Shortlist::offer(std::span<const Index> items, std::span<const float> scores) {
  scan(*this, scores, [&](std::size_t i) { return items[i]; });
}

void Shortlist::offer_run(Index first, std::span<const float> scores) {
  scan(*this, scores, [&](std::size_t i) { return static_cast<Index>(first + i); });
}

void Shortlist::consider(Index item, float score) {
  if (evidence_.minimum > 0 && evidence_.counts[item] < evidence_.minimum) return;
  const Entry entry{score, item};
  const bool is_full = heap_.size() == count_;
  if (is_full && (count_ == 0 || !is_better(entry, heap_.front()))) return;
  if (!filter_.admits(item)) return;

  const auto better = [this](Entry a, Entry b) { return is_better(a, b); };
  if (is_full) {
    std::ranges::pop_heap(heap_, better);
    heap_.pop_back();
  }
  heap_.push_back(entry);
  std::ranges::push_heap(heap_, better);
  if (heap_.size() == count_) threshold_ = heap_.front().score;
}

std::vector<Ranked> Shortlist::take() && {
  std::ranges::sort(heap_, [this](Entry a, Entry b) { return is_better(a, b); });
  std::vector<Ranked> list;
  list.reserve(heap_.size());
  for (const Entry entry : heap_) list.push_back({entry.item, entry.score});
  return list;
}

bool Shortlist::is_better(Entry a, Entry b) const {
  if (a.score != b.score) return a.score > b.score;
  if (tie_seed_) return scramble(*tie_seed_ + a.item) < scramble(*tie_seed_ + b.item);
  if (popularity_.empty() || popularity_[a.item] == popularity_[b.item]) return a.item < b.item;
  return popularity_[a.item] > popularity_[b.item];
}

}  // namespace sparserec
