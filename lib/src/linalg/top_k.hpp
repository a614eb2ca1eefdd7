// Top-k selection. Scores that reach a threshold are gathered. When there are too many, quickselect
// finds the k-th largest, which becomes the threshold, and those below it are dropped.
// A short list that takes its offers singly drops one for each, which keeps its threshold exact.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "base/loops.hpp"
#include "sparserec/sparse_matrix.hpp"

namespace sparserec {

struct Ranked {
  Index item = 0;
  float score = 0;
  bool fallback = false;

  bool operator==(const Ranked&) const = default;
};

struct TopK {
  static constexpr float any_score = std::numeric_limits<float>::lowest();
  static constexpr float positive = std::numeric_limits<float>::min();

  std::size_t count = 0;
  float min_score = positive;
};

/// Equal scores go in the order of a hash under `seed`, or without one by falling `priorities`, if
/// given, and then by index. So the order in which they are offered leaves no trace.
struct TieOrder {
  std::optional<std::uint64_t> seed;
  std::span<const Index> priorities;

  /// The lower key wins.
  std::uint64_t key(Index index) const;
};

/// Keeps the best of the scores that it is offered. Each index is offered once.
class Selector {
 public:
  /// With the first score it takes room for what it will hold of this many `offers`.
  explicit Selector(TopK top, std::size_t offers = 0, TieOrder ties = {});

  /// The most scores that it holds at a time.
  static std::size_t capacity(std::size_t count) { return count + count / 2 + 48; }
  /// Scores below this have no chance.
  float threshold() const { return threshold_; }

  void offer(Index index, float score);
  /// With no `indices`, score i is that of index i.
  void offer(std::span<const float> scores, std::span<const Index> indices);
  /// Takes over the offers that another has had.
  void merge(const Selector& other);
  void clear();

  /// The best, in ascending order of index. Valid until the next offer.
  SparseRow best();
  /// The same, best first.
  std::vector<Ranked> ranked();
  /// best() of these scores alone.
  SparseRow select(std::span<const float> scores, std::span<const Index> indices = {});

 private:
  bool is_better(const Ranked& a, const Ranked& b) const;
  bool is_full() const;
  void drop_worst();
  /// Raises the threshold to the best of these scores, moves those to the front, and counts them.
  std::size_t move_best_forward(std::span<float> scores, Index* indices);
  void keep_best();
  void make_room(std::size_t size);

  TopK top_;
  std::size_t least_room_;
  float threshold_ = 0;
  std::size_t size_ = 0;  // The two vectors may be longer.
  std::vector<Index> indices_;
  std::vector<float> scores_;
  TieOrder ties_;
};

/// The positions of all the values, from the largest down, with ties in their own order.
template <class Values>
std::vector<Index> descending_order(const Values& values) {
  std::vector<Index> order = consecutive(values.size());
  std::ranges::stable_sort(order, std::greater(), [&](Index at) { return values[at]; });
  return order;
}

/// The first `size` elements of a scratch vector. It only grows, so it is not filled over and over.
template <class Vector>
auto room_in(Vector& scratch, std::size_t size) {
  if (scratch.size() < size) scratch.resize(size);
  return std::span(scratch).first(size);
}

}  // namespace sparserec
