// How many users have each item, and each pair of items.
#pragma once

#include <algorithm>
#include <vector>

#include "linalg/csr.hpp"
#include "similarity/product.hpp"

namespace sparserec {

class CoOccurrence {
 public:
  /// Only the pattern of `baskets` counts. Items with fewer than `min_count` users are left out.
  CoOccurrence(SparseView baskets, std::size_t min_count, const Context& context) {
    const std::vector<Index> counts = column_sizes(baskets, context);
    by_user_ = filter_entries(baskets, context,
                              [&](Offset at) { return counts[baskets.indices[at]] >= min_count; });
    std::ranges::fill(by_user_.values, 1.0F);
    by_item_ = transpose(by_user_, context);
    for (Index user = 0; user < baskets.rows; ++user) users_ += baskets.row_size(user) > 0;
  }

  /// Those with any item.
  Index users() const { return users_; }
  Index count(Index item) const { return by_item_.offsets[item + 1] - by_item_.offsets[item]; }

  Index count(Index a, Index b) const {
    if (count(a) > count(b)) std::swap(a, b);
    return std::ranges::count_if(by_item_.row(a).indices, [&](Index user) {
      return find_entry(by_item_.row(b), user).has_value();
    });
  }

  /// For each item a, the `stored` others b with the highest `score(a, b, count(a, b))` above 0,
  /// among those that share a user with it.
  template <class Score>
  SparseMatrix best_pairs(std::size_t stored, const Context& context, const Score& score) const {
    return top_k_product(by_item_, by_user_, {stored}, context, [&](Index a, RowScores row) {
      for (std::size_t i = 0; i < row.values.size(); ++i) {
        float& value = row.values[i];
        if (value >= 1) value = static_cast<float>(score(a, row.row(i), static_cast<Index>(value)));
      }
    });
  }

 private:
  SparseMatrix by_user_;
  SparseMatrix by_item_;
  Index users_ = 0;
};

}  // namespace sparserec
