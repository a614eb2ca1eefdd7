// Ratings as weighted means of neighbours' ratings. With c a centre for each rating, and the sums
// over the k most similar of the neighbours that have a rating to give,
//   r_ui = c_ui + Σ s (r − c) / (reg + Σ s).
#pragma once

#include <cstddef>
#include <span>

#include "recommend/biases.hpp"
#include "recommend/scorer.hpp"

namespace sparserec {

struct NeighborMean {
  Baseline center;
  std::size_t neighbors = 0;
  double reg = 0;

  /// r − c for each of a user's ratings.
  void deviations(SparseRow rated, float* result) const;

  /// Each item has its own similar items, which meet the user's deviations.
  void predict_by_items(SparseRow rated, SparseView similar_items, std::span<const Index> items,
                        std::span<float> ratings) const;
  /// The user's similar users meet each item's deviations.
  void predict_by_users(SparseRow rated, SparseRow similar_users, SparseView item_deviations,
                        std::span<const Index> items, std::span<float> ratings) const;
};

/// A Baseline::user_reg that leaves users with no bias.
inline constexpr double no_user_bias = 1e300;

}  // namespace sparserec
