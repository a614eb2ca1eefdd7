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
  std::vector<float> values, scores;
  std::vector<Index> indices, tied;
  std::vector<std::uint64_t> keys, spare_keys;

  float* room_for_selecting(std::size_t size) {
    return room_in(values, size + kernels::tile_rows).data();
  }
};

Scratch& scratch_of_thread() {
  thread_local Scratch scratch;
  return scratch;
}

}  // namespace

std::uint64_t TieOrder::key(Index index) const {
  if (seed) return scramble(*seed + index);
  return priorities.empty() ? index : std::uint64_t{~priorities[index]} << 32 | index;
}

Selector::Selector(TopK top, std::size_t offers, TieOrder ties)
    : top_{std::min<std::size_t>(top.count, std::numeric_limits<Index>::max()), top.min_score},
      least_room_(std::min(capacity(top_.count), offers)),
      ties_(ties) {
  clear();
}

inline bool Selector::is_better(const Ranked& a, const Ranked& b) const {
  return a.score >= b.score && (a.score > b.score || ties_.key(a.item) < ties_.key(b.item));
}

void Selector::clear() {
  threshold_ = top_.count == 0 ? INFINITY : top_.min_score;
  size_ = 0;
}

// It leaves room for a tile's scores, which can then be filtered straight into it.
inline bool Selector::is_full() const { return size_ + kernels::tile_rows >= capacity(top_.count); }

inline void Selector::make_room(std::size_t size) {
  if (size <= scores_.size()) return;
  indices_.resize(std::max({size, least_room_, std::min(2 * size_, capacity(top_.count))}));
  scores_.resize(indices_.size());
}

std::size_t Selector::move_best_forward(std::span<float> scores, Index* indices) {
  if (top_.count == 0) return 0;
  if (scores.size() < top_.count) return scores.size();
  Scratch& scratch = scratch_of_thread();
  const float threshold = threshold_ =
      std::max(threshold_,
               kernels::kth_largest(scores, top_.count, scratch.room_for_selecting(scores.size())));
  const std::size_t size =
      kernels::keep_at_least({scores, {indices, scores.size()}}, threshold, scores.data(), indices);
  if (size <= top_.count) return size;

  // Of the scores that equal the threshold, those with the lowest keys take the places that are
  // left.
  const std::span<Index> tied = room_in(scratch.tied, size);
  std::size_t above = 0;
  for (std::size_t i = 0; i < size; ++i) {
    const float score = scores[i];
    tied[i - above] = indices[above] = indices[i];
    scores[above] = score;
    above += score > threshold;
  }
  const std::size_t left = top_.count - above;
  std::ranges::nth_element(tied.first(size - above), tied.begin() + left, {},
                           [&](Index index) { return ties_.key(index); });
  std::copy_n(tied.begin(), left, indices + above);
  std::fill_n(scores.begin() + above, left, threshold);
  return top_.count;
}

void Selector::keep_best() {
  size_ = move_best_forward(std::span(scores_).first(size_), indices_.data());
}

void Selector::drop_worst() {
  --size_;
  Ranked worst{indices_[size_], scores_[size_]};
  float lowest = INFINITY;
  for (std::size_t i = 0; i < size_; ++i) {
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
  make_room(size_ + 1);
  indices_[size_] = index;
  scores_[size_++] = score;
  if (top_.count <= short_list) {
    if (size_ > top_.count) drop_worst();
  } else if (is_full()) {
    keep_best();
  }
}

void Selector::offer(std::span<const float> scores, std::span<const Index> indices) {
  const std::size_t most = size_ + scores.size();
  if (most <= capacity(top_.count)) {
    make_room(most);
    size_ += kernels::keep_at_least({scores, indices}, threshold_, scores_.data() + size_,
                                    indices_.data() + size_);
    if (is_full() || (most == scores.size() && size_ > top_.count)) keep_best();
    return;
  }
  if (top_.count == 0) return;
  Scratch& scratch = scratch_of_thread();
  if (size_ < top_.count) {
    threshold_ = std::max(
        threshold_,
        kernels::bound_on_kth(scores, top_.count, scratch.room_for_selecting(scores.size())));
  }
  float* const all_scores = room_in(scratch.scores, most).data();
  Index* const all_indices = room_in(scratch.indices, most).data();
  const std::size_t total = size_ + kernels::keep_at_least({scores, indices}, threshold_,
                                                           all_scores + size_, all_indices + size_);
  std::size_t unchanged = size_;
  size_ = total;
  // The first threshold is worth having at once, and later ones when the room runs out.
  if (unchanged < top_.count || is_full()) {
    std::copy_n(scores_.begin(), unchanged, all_scores);
    std::copy_n(indices_.begin(), unchanged, all_indices);
    size_ = move_best_forward({all_scores, total}, all_indices);
    unchanged = 0;
  }
  make_room(size_);
  std::copy(all_scores + unchanged, all_scores + size_, scores_.begin() + unchanged);
  std::copy(all_indices + unchanged, all_indices + size_, indices_.begin() + unchanged);
}

void Selector::merge(const Selector& other) {
  threshold_ = std::max(threshold_, other.threshold_);
  offer({other.scores_.data(), other.size_}, {other.indices_.data(), other.size_});
}

SparseRow Selector::best() {
  if (size_ > top_.count) keep_best();
  const std::span<Index> indices(indices_.data(), size_);
  if (!std::ranges::is_sorted(indices)) {
    Scratch& scratch = scratch_of_thread();
    scratch.keys.resize(size_);
    std::ranges::transform(indices, scores_, scratch.keys.begin(), [](Index index, float score) {
      return std::uint64_t{index} << 32 | std::bit_cast<std::uint32_t>(score);
    });
    sort_by_upper_half(scratch.keys, std::ranges::max(indices), scratch.spare_keys);
    for (std::size_t i = 0; i < size_; ++i) {
      indices_[i] = scratch.keys[i] >> 32;
      scores_[i] = std::bit_cast<float>(static_cast<std::uint32_t>(scratch.keys[i]));
    }
  }
  return {indices, {scores_.data(), size_}};
}

std::vector<Ranked> Selector::ranked() {
  if (size_ > top_.count) keep_best();
  std::vector<Ranked> list(size_);
  for (std::size_t i = 0; i < list.size(); ++i) list[i] = {indices_[i], scores_[i]};
  std::ranges::sort(list, [&](const Ranked& a, const Ranked& b) { return is_better(a, b); });
  return list;
}

SparseRow Selector::select(std::span<const float> scores, std::span<const Index> indices) {
  clear();
  offer(scores, indices);
  return best();
}

}  // namespace sparserec
