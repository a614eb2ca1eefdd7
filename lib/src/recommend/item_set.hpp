#pragma once

#include <algorithm>
#include <iterator>
#include <span>
#include <vector>

#include "sparserec/sparse_matrix.hpp"

namespace sparserec {

/// Whether each item of the catalogue belongs. At a bit each, a million stay in cache.
using ItemSet = std::vector<bool>;

/// Those of `items` that belong, in the same order.
inline std::vector<Index> members_among(std::span<const Index> items, const ItemSet& set) {
  std::vector<Index> members;
  std::ranges::copy_if(items, std::back_inserter(members), [&](Index item) { return set[item]; });
  return members;
}

}  // namespace sparserec
