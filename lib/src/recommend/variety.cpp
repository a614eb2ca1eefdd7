#include "recommend/variety.hpp"

#include <algorithm>

namespace sparserec {

std::size_t Variety::first_depth(std::span<const LabelCap> caps, std::size_t count) {
  return caps.empty() ? count : 4 * std::min<std::size_t>(count, no_index);
}

bool Variety::admits(Index item) const {
  for (std::size_t c = 0; c < caps_.size(); ++c) {
    for (const Index label : caps_[c].labels.row(item).indices) {
      const auto found = counts_[c].find(label);
      if (found != counts_[c].end() && found->second == caps_[c].most) return false;
    }
  }
  return !taken_.contains(item);
}

void Variety::take(Index item) {
  taken_.insert(item);
  for (std::size_t c = 0; c < caps_.size(); ++c) {
    for (const Index label : caps_[c].labels.row(item).indices) ++counts_[c][label];
  }
}

// A full label stays full, so each further ranking leaves out all that was passed over.
std::vector<Ranked> Variety::choose(std::size_t count, std::vector<Ranked> ranking,
                                    RankMore rank_more) {
  if (caps_.empty()) return ranking;
  std::vector<Ranked> list;
  for (std::size_t depth = first_depth(caps_, count);; ranking = rank_more(depth *= 2)) {
    for (const Ranked& entry : ranking) {
      if (list.size() == count || !admits(entry.item)) continue;
      take(entry.item);
      list.push_back(entry);
    }
    if (list.size() == count || ranking.size() < depth) return list;
  }
}

}  // namespace sparserec
