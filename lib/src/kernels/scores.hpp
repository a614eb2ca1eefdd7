// Kernels on a row of scores, where NaN stands for none.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <span>

namespace sparserec::kernels {

struct ScoreRange {
  std::size_t count = 0;
  double sum = 0;
  float low = INFINITY;
  float high = -INFINITY;
};

ScoreRange range_of(std::span<const float> scores);

/// Where the two curves that level off are at half their height.
inline constexpr std::array<float, 2> curve_knees{0.05F, 1};

/// sums += w₀ z + w₁ z⁺ / (z⁺ + knee₀) + w₂ z⁺ / (z⁺ + knee₁), where z is the score, or else
/// `stand_in`. Both are padded rows.
void add_curves(const std::array<float, 3>& weights, std::span<const float> scores, float stand_in,
                std::span<float> sums);

}  // namespace sparserec::kernels
