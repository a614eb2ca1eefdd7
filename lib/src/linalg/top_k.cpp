#include "linalg/top_k.hpp"

#include <bit>
#include <cmath>

#include "base/radix_sort.hpp"
#include "base/random.hpp"
#include "kernels/selection.hpp"

namespace sparserec {
namespace {

/// Up to this count, a pass over the list for each newcomer costs less than a threshold that lags.
constexpr std::size_t short_list = 24;

/// It stays with the thread, so that a selector holds only what it keeps.
struct Scratch {
  std::vector<float> values;
  std::vector<Index> offered, kept;
  std::vector<std::uint64_t> keys, spare_keys;
};

/// The positions live in `scratch`.
std::span<Index> positions_at_least(std::span<const float> scores, float threshold,
                                    std::vector<Index>& scratch) {
  const std::span<Index> room = room_in(scratch, scores.size() + kernels::tile_rows);
  return room.first(kernels::positions_at_least(scores, threshold, room.data()));
}

Scratch& scratch_of_thread() {
  thread_local Scratch scratch;
  return scratch;
}

Index index_at(std::span<const Index> indices, Index at) {
  return indices.empty() ? at : indices[at];
}

}  // namespace

std::uint64_t TieOrder::key(Index index) const {
  if (seed) return scramble(*seed + index);
  return priorities.empty() ? index : std::uint64_t{~priorities[index]} << 32 | index;
}

Selector::Selector(TopK top, std::size_t offers, TieOrder ties)
    : top_{std::min<std::size_t>(top.count, std::numeric_limits<Index>::max()), top.min_score},
      ties_(ties) {
  indices_.reserve(std::min(capacity(top_.count), offers));
  scores_.reserve(indices_.capacity());
  clear();
}

inline bool Selector::is_better(const Ranked& a, const Ranked& b) const {
  return a.score >= b.score && (a.score > b.score || ties_.key(a.item) < ties_.key(b.item));
}

void Selector::clear() {
  threshold_ = top_.count == 0 ? INFINITY : top_.min_score;
  indices_.clear();
  scores_.clear();
}

void Selector::keep_best(std::span<const float> scores, std::span<const Index> indices) {
  if (top_.count == 0) return clear();
  Scratch& scratch = scratch_of_thread();
  float* const room = room_in(scratch.values, scores.size() + kernels::tile_rows).data();
  const float threshold = std::max(threshold_, kernels::kth_largest(scores, top_.count, room));
  std::span<Index> kept = positions_at_least(scores, threshold, scratch.kept);
  if (kept.size() > top_.count) {
    // Of the scores that equal the threshold, those with the highest keys have no place.
    const auto key = [&](Index at) { return ties_.key(index_at(indices, at)); };
    std::vector<std::uint64_t>& tied = scratch.keys;
    tied.clear();
    for (const Index at : kept) {
      if (scores[at] == threshold) tied.push_back(key(at));
    }
    const auto first_out = tied.end() - std::min(kept.size() - top_.count, tied.size());
    std::ranges::nth_element(tied, first_out);
    const auto is_out = [&](Index at) { return scores[at] == threshold && key(at) >= *first_out; };
    kept = {kept.begin(), std::ranges::remove_if(kept, is_out).begin()};
  }
  room_in(indices_, kept.size());
  room_in(scores_, kept.size());
  for (std::size_t i = 0; i < kept.size(); ++i) {
    indices_[i] = index_at(indices, kept[i]);
    scores_[i] = scores[kept[i]];
  }
  indices_.resize(kept.size());
  scores_.resize(kept.size());
  threshold_ = threshold;
}

void Selector::drop_worst() {
  Ranked worst{indices_.back(), scores_.back()};
  indices_.pop_back();
  scores_.pop_back();
  float lowest = INFINITY;
  for (std::size_t i = 0; i < scores_.size(); ++i) {
    if (is_better(worst, {indices_[i], scores_[i]})) {
      std::swap(worst.item, indices_[i]);
      std::swap(worst.score, scores_[i]);
    }
    lowest = std::min(lowest, scores_[i]);
  }
  threshold_ = std::max(threshold_, lowest);
}

void Selector::offer(Index index, float score) {
  if (!(score >= threshold_)) return;
  indices_.push_back(index);
  scores_.push_back(score);
  if (top_.count <= short_list) {
    if (scores_.size() > top_.count) drop_worst();
  } else if (scores_.size() >= capacity(top_.count)) {
    keep_best(scores_, indices_);
  }
}

void Selector::offer(std::span<const float> scores, std::span<const Index> indices) {
  if (scores_.empty()) return keep_best(scores, indices);
  const std::size_t full = capacity(top_.count);
  for (const Index at : positions_at_least(scores, threshold_, scratch_of_thread().offered)) {
    indices_.push_back(index_at(indices, at));
    scores_.push_back(scores[at]);
    if (scores_.size() >= full) keep_best(scores_, indices_);
  }
}

void Selector::merge(const Selector& other) {
  threshold_ = std::max(threshold_, other.threshold_);
  offer(other.scores_, other.indices_);
}

SparseRow Selector::best() {
  if (scores_.size() > top_.count) keep_best(scores_, indices_);
  if (!std::ranges::is_sorted(indices_)) {
    Scratch& scratch = scratch_of_thread();
    scratch.keys.resize(indices_.size());
    std::ranges::transform(indices_, scores_, scratch.keys.begin(), [](Index index, float score) {
      return std::uint64_t{index} << 32 | std::bit_cast<std::uint32_t>(score);
    });
    sort_by_upper_half(scratch.keys, std::ranges::max(indices_), scratch.spare_keys);
    for (std::size_t i = 0; i < indices_.size(); ++i) {
      indices_[i] = scratch.keys[i] >> 32;
      scores_[i] = std::bit_cast<float>(static_cast<std::uint32_t>(scratch.keys[i]));
    }
  }
  return {indices_, scores_};
}

std::vector<Ranked> Selector::ranked() {
  if (scores_.size() > top_.count) keep_best(scores_, indices_);
  std::vector<Ranked> list(scores_.size());
  for (std::size_t i = 0; i < list.size(); ++i) list[i] = {indices_[i], scores_[i]};
  std::ranges::sort(list, [&](const Ranked& a, const Ranked& b) { return is_better(a, b); });
  return list;
}

SparseRow Selector::select(std::span<const float> scores, std::span<const Index> indices) {
  clear();
  keep_best(scores, indices);
  return best();
}

}  // namespace sparserec
