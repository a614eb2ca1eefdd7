// The draws that a Gibbs sampler makes.
#pragma once

#include <cmath>
#include <span>

#include "base/random.hpp"
#include "linalg/small_matrix.hpp"

namespace sparserec::gibbs {

/// Standard normals, two for each try of the polar method.
void fill_normal(std::span<float> values, Random& random);

/// A Gamma distribution over the precision of normal values, which are its evidence.
struct Precision {
  double count = 0;    ///< Twice the shape, and at least 2.
  double squares = 0;  ///< Twice the rate.

  double draw(Random& random) const;
};

/// The precision matrix of normal vectors whose outer products sum to `scatter`. Their `count` is
/// more than their length.
SmallMatrix draw_wishart(const SmallMatrix& scatter, double count, Random& random);

/// Overrelaxation (Adler 1981). A step to the far side of the conditional mean leaves a normal
/// distribution as it is, and crosses a ridge of correlated variables in fewer sweeps.
struct Overrelaxation {
  explicit Overrelaxation(float strength)
      : alpha(strength), noise_scale(std::sqrt(1 - strength * strength)) {}

  /// `noise` is a draw from the conditional distribution, less its mean.
  float step(float old, float mean, float noise) const {
    return mean - alpha * (old - mean) + noise_scale * noise;
  }

  float alpha;
  float noise_scale;
};

}  // namespace sparserec::gibbs
