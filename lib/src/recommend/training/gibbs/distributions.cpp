#include "recommend/training/gibbs/distributions.hpp"

#include <cstddef>
#include <cstdint>

#include "linalg/spectrum.hpp"

namespace sparserec::gibbs {

void fill_normal(std::span<float> values, Random& random) {
  for (std::size_t i = 0; i < values.size();) {
    const std::uint64_t bits = random.bits();
    const float x = static_cast<float>(static_cast<std::int32_t>(bits)) * 0x1p-31F;
    const float y = static_cast<float>(static_cast<std::int32_t>(bits >> 32)) * 0x1p-31F;
    const float square = x * x + y * y;
    if (square >= 1 || square == 0) continue;
    const float scale = std::sqrt(-2 * std::log(square) / square);
    values[i++] = x * scale;
    if (i < values.size()) values[i++] = y * scale;
  }
}

// Marsaglia and Tsang (2000).
double Precision::draw(Random& random) const {
  const double d = count / 2 - 1.0 / 3;
  while (true) {
    const double z = random.normal();
    const double root = 1 + z / std::sqrt(9 * d);
    const double v = root * root * root;
    if (v <= 0) continue;
    const double u = random.uniform();
    if (u < 1 - 0.0331 * z * z * z * z || std::log(u) < z * z / 2 + d * (1 - v + std::log(v))) {
      return 2 * d * v / squares;
    }
  }
}

// Bartlett's decomposition: BᵀB is Wishart with the scale I, for a triangle B of normals with
// χ-distributed values on its diagonal.
SmallMatrix draw_wishart(const SmallMatrix& scatter, double count, Random& random) {
  const std::size_t n = scatter.rows();
  SmallMatrix triangle(n, n);
  for (std::size_t i = 0; i < n; ++i) {
    triangle(i, i) = std::sqrt(Precision{count - static_cast<double>(i), 1}.draw(random));
    for (std::size_t j = i + 1; j < n; ++j) triangle(i, j) = random.normal();
  }
  const SmallMatrix root = triangle * Spectrum(scatter).power(-0.5);
  return transposed(root) * root;
}

}  // namespace sparserec::gibbs
