#pragma once

#include <algorithm>
#include <cstddef>
#include <numbers>
#include <span>

#include "base/matrix.hpp"
#include "base/random.hpp"
#include "linalg/rows.hpp"
#include "sparserec/sparse_matrix.hpp"

namespace sparserec {

/// A uniform distribution, by its mean and its standard deviation.
struct Uniform {
  double mean = 0;
  double deviation = 0;

  /// The one that starts at 0.
  static Uniform from_zero(double deviation) {
    return {std::numbers::sqrt3 * deviation, deviation};
  }

  double draw(Random& random) const {
    return mean + std::numbers::sqrt3 * deviation * (2 * random.uniform() - 1);
  }
};

/// A row for each count. Those with no entries stay 0, since nothing would ever move them.
inline Matrix random_factors(std::span<const Index> counts, std::size_t rank, Uniform distribution,
                             std::string_view purpose, const Context& context) {
  const Random streams(context.seed, purpose);
  Matrix factors(counts.size(), rank, context);
  for_each_row(counts.size(), context, [&](std::size_t row) {
    if (counts[row] == 0) return;
    Random random = streams.at(row);
    std::ranges::generate(factors.row(row).first(rank),
                          [&] { return static_cast<float>(distribution.draw(random)); });
  });
  return factors;
}

}  // namespace sparserec
