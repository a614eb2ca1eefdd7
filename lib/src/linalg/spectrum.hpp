#pragma once

#include <vector>

#include "linalg/small_matrix.hpp"

namespace sparserec {

/// S = V diag(values) Vᵀ, for a symmetric S with no eigenvalue below 0 but by rounding. Only its
/// lower triangle is read.
struct Spectrum {
  explicit Spectrum(const SmallMatrix& symmetric, const Context& context = {.threads = 1});

  /// S to this power.
  SmallMatrix power(double exponent) const;

  std::vector<double> values;  ///< Largest first.
  SmallMatrix vectors;         ///< V
};

}  // namespace sparserec
