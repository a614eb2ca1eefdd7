// Kernels on dense vectors of any length.
#pragma once

#include <cmath>
#include <cstddef>
#include <span>

namespace sparserec::kernels {

float dot(std::span<const float> x, std::span<const float> y);

inline float norm(std::span<const float> x) { return std::sqrt(dot(x, x)); }
/// y += a x
void add_scaled(float a, std::span<const float> x, std::span<float> y);

/// The position of the first value that is at least `threshold`, or the size if there is none.
std::size_t find_at_least(std::span<const float> values, float threshold);

}  // namespace sparserec::kernels
