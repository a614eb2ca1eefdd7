// Kernels that pick the best of a row's scores.
#pragma once

#include <cstddef>
#include <span>

#include "kernels/overlap.hpp"

namespace sparserec::kernels {

/// The k-th largest value, counting from 1, or `no_overlap` if there are fewer. A NaN is no value.
/// `scratch` has room for tile_rows more than the values.
float kth_largest(std::span<const float> values, std::size_t k, float* scratch);

/// A value at most that, which among many values only about 1.4 k reach. It takes one quick pass.
float bound_on_kth(std::span<const float> values, std::size_t k, float* scratch);

/// Scores with their indices. With no indices, score i is that of index i.
struct Scored {
  std::span<const float> scores;
  std::span<const Index> indices;
};

/// Copies those that reach `threshold`, and returns their number. The copies may stand where the
/// originals do, and have room for as many.
std::size_t keep_at_least(const Scored& all, float threshold, float* scores, Index* indices);

/// Writes the positions of the values that are at least `threshold`, and returns their number.
/// `positions` has room for tile_rows more than the values.
std::size_t positions_at_least(std::span<const float> values, float threshold, Index* positions);

/// Moves the sums that are not 0 to `values`, writes their positions, and returns their number.
/// Both have room for tile_rows more than that.
std::size_t take_nonzero(std::span<float> sums, Index* positions, float* values);

}  // namespace sparserec::kernels
