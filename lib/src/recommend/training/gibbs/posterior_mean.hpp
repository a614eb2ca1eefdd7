// The mean of many draws' predictions, in a size that does not grow with their number.
//
// Factors drift by rotations that leave P Qᵀ alone, so they can be averaged only over a few sweeps.
// Each such average is added to the running mean of P Qᵀ, which is then cut back to its best
// approximation of a fixed rank.
#pragma once

#include <cstddef>

#include "linalg/small_matrix.hpp"
#include "sparserec/context.hpp"

namespace sparserec::gibbs {

/// A model of ratings. In each matrix, a row is some factors and then a bias.
struct Summary {
  Summary(std::size_t user_count, std::size_t item_count, std::size_t link_count, std::size_t rank)
      : users(user_count, rank + 1),
        items(item_count, rank + 1),
        links(link_count, rank + 1),
        covariance(rank + 1, rank + 1) {}

  std::size_t rank() const { return users.columns() - 1; }

  Matrix users;
  Matrix items;
  // The prior of a user's vector, for folding in.
  Matrix links;
  SmallMatrix covariance;
};

/// (1 − share) · a + share · b, as nearly as the rank of `a` allows.
Summary merge(const Summary& a, const Summary& b, double share, const Context& context);

}  // namespace sparserec::gibbs
