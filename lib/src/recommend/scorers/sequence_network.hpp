// The network of `sequence-net`, which turns a history into a vector. With e the items' vectors:
//
//   pools   x = [Σ_d w_1d e_d, Σ_d w_2d e_d, …], over the items d steps back, with w_pd ∝ λ_p^d
//   hidden  h = relu(x W)
//   query   q = [x, h] V, and item i scores q · e_i
//
// The first number of x is always 1, which stands in for every bias.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "base/matrix.hpp"
#include "recommend/steps.hpp"

namespace sparserec {

inline constexpr std::array pool_decays{0.0F, 0.7F, 0.95F};
inline constexpr std::size_t pool_count = pool_decays.size();
/// Steps further back than this count for nothing.
inline constexpr std::size_t pooled_steps = 50;

/// Appends a row for each pool: the items that it sums, with their w. The steps come latest first.
void add_pools(std::span<const Step> steps, SparseMatrix& pools);

struct SequenceNetwork {
  MatrixView items;   ///< e, in a multiple of 16 columns.
  MatrixView hidden;  ///< W
  MatrixView output;  ///< V

  std::size_t pooled_width() const { return pool_count * items.columns; }

  // `units` has a row [x, h] for each history.
  void pool(SparseView pools, MatrixRef units) const;
  void activate(MatrixRef units) const;
  void project(MatrixView units, MatrixRef queries) const;
  /// All three, without dropout.
  void encode(SparseView pools, MatrixRef queries) const;
};

}  // namespace sparserec
