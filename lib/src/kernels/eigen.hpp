// The steps of a symmetric eigendecomposition S = Q T Qᵀ, T = G Λ Gᵀ that run over whole rows.
#pragma once

#include <cstddef>
#include <span>

#include "base/matrix.hpp"

namespace sparserec::kernels {

/// Householder's reduction. `coupling[i]` joins i to i + 1. Row i of `s` becomes the v of a
/// reflection I − v vᵀ, which is 0 from column i on, and Q is their product from the last row up.
void tridiagonalize(MatrixSpan<double> s, std::span<double> diagonal, std::span<double> coupling);

/// Rows i and i + 1 become c x − s y and s x + c y.
struct Rotation {
  double cosine = 1;
  double sine = 0;
  std::size_t row = 0;
};

/// X ← Gᵀ Qᵀ X, for an X of at most 16 columns. Gᵀ is the rotations, applied in their order.
void apply_eigenbasis(MatrixSpan<const double> reflections, std::span<const Rotation> rotations,
                      MatrixSpan<double> x);

}  // namespace sparserec::kernels
