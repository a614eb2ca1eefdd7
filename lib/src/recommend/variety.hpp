// Variety in a list. Items are taken greedily from the top, and each counts toward all its labels.
#pragma once

#include <cstddef>
#include <span>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "base/function_ref.hpp"
#include "linalg/top_k.hpp"

namespace sparserec {

/// At most so many items of a list may share a label of one field.
struct LabelCap {
  SparseView labels;  ///< items × labels
  std::size_t most = 0;
};

/// What one list has taken so far.
class Variety {
 public:
  /// So many of the best items that this Variety admits.
  using RankMore = FunctionRef<std::vector<Ranked>(std::size_t depth)>;

  explicit Variety(std::span<const LabelCap> caps) : caps_(caps), counts_(caps.size()) {}

  /// How far down a ranking to look at first, for a list of `count`.
  static std::size_t first_depth(std::span<const LabelCap> caps, std::size_t count);

  /// Whether the item is not taken, and none of its labels is full.
  bool admits(Index item) const;
  /// `ranking` goes to the first depth.
  std::vector<Ranked> choose(std::size_t count, std::vector<Ranked> ranking, RankMore rank_more);

 private:
  void take(Index item);

  std::span<const LabelCap> caps_;
  std::vector<std::unordered_map<Index, std::size_t>> counts_;  // For each cap, by label.
  std::unordered_set<Index> taken_;
};

}  // namespace sparserec
