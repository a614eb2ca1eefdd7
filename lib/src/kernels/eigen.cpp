#include "kernels/eigen.hpp"

#include <algorithm>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/eigen.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sparserec::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<double> d;
using Vector = hn::Vec<decltype(d)>;
constexpr std::size_t lanes = hn::MaxLanes(d);
constexpr std::size_t line_vectors = line_floats / lanes;

HWY_INLINE double inner_product(const double* x, const double* y, std::size_t size) {
  Vector sum = hn::Zero(d);
  for (std::size_t c = 0; c < size; c += lanes)
    sum = hn::MulAdd(hn::Load(d, x + c), hn::Load(d, y + c), sum);
  return hn::GetLane(hn::SumOfLanes(d, sum));
}

/// Σ_k v_k × (16 columns of row k), over the first `rows` rows.
HWY_INLINE void combine_line(const double* v, const double* line, std::size_t stride,
                             std::size_t rows, Vector* sums) {
  for (std::size_t j = 0; j < line_vectors; ++j) sums[j] = hn::Zero(d);
  for (std::size_t k = 0; k < rows; ++k) {
    for (std::size_t j = 0; j < line_vectors; ++j)
      sums[j] = hn::MulAdd(hn::Set(d, v[k]), hn::Load(d, line + k * stride + j * lanes), sums[j]);
  }
}

/// S ← H S H = S − v wᵀ − w vᵀ in the first `size` rows, with w = S v − (vᵀS v / 2) v.
HWY_INLINE void reflect_both_sides(const double* v, std::size_t size, MatrixSpan<double> s,
                                   double* w) {
  for (std::size_t c = 0; c < size; c += line_floats) {
    Vector sums[line_vectors];
    combine_line(v, &s(0, c), s.stride, size, sums);
    for (std::size_t j = 0; j < line_vectors; ++j) hn::Store(sums[j], d, w + c + j * lanes);
  }
  const double half = inner_product(v, w, size) / 2;
  for (std::size_t c = 0; c < size; ++c) w[c] -= half * v[c];
  for (std::size_t r = 0; r < size; ++r) {
    const Vector of_w = hn::Set(d, v[r]);
    const Vector of_v = hn::Set(d, w[r]);
    double* const row = &s(r, 0);
    for (std::size_t c = 0; c < size; c += lanes) {
      const Vector rest = hn::NegMulAdd(of_w, hn::Load(d, w + c), hn::Load(d, row + c));
      hn::Store(hn::NegMulAdd(of_v, hn::Load(d, v + c), rest), d, row + c);
    }
  }
}

}  // namespace

void tridiagonalize(MatrixSpan<double> s, std::span<double> diagonal, std::span<double> coupling) {
  Buffer<double> w(s.stride);
  for (std::size_t i = s.rows; i-- > 0;) {
    double* const v = &s(i, 0);
    diagonal[i] = v[i];
    std::fill(v + i, v + s.stride, 0);
    if (i == 0) return;
    const double norm = std::sqrt(inner_product(v, v, i));
    coupling[i - 1] = -std::copysign(norm, v[i - 1]);
    // Against entries near 1 such a row is nothing, and its squares have lost their digits.
    const double scale = norm < 1e-100 ? 0 : 1 / std::sqrt(norm * (norm + std::abs(v[i - 1])));
    v[i - 1] -= coupling[i - 1];
    for (std::size_t c = 0; c < i; ++c) v[c] *= scale;
    reflect_both_sides(v, i, s, w.data());
  }
}

void apply_eigenbasis(MatrixSpan<const double> reflections, std::span<const Rotation> rotations,
                      MatrixSpan<double> x) {
  for (std::size_t i = reflections.rows; i-- > 1;) {
    const double* const v = &reflections(i, 0);
    Vector sums[line_vectors];
    combine_line(v, x.data, x.stride, i, sums);
    for (std::size_t k = 0; k < i; ++k) {
      const Vector weight = hn::Set(d, v[k]);
      for (std::size_t j = 0; j < line_vectors; ++j) {
        double* const at = &x(k, j * lanes);
        hn::Store(hn::NegMulAdd(weight, sums[j], hn::Load(d, at)), d, at);
      }
    }
  }
  for (const Rotation& rotation : rotations) {
    const Vector c = hn::Set(d, rotation.cosine);
    const Vector s = hn::Set(d, rotation.sine);
    double* const upper = &x(rotation.row, 0);
    double* const lower = upper + x.stride;
    for (std::size_t j = 0; j < line_floats; j += lanes) {
      const Vector first = hn::Load(d, upper + j);
      const Vector second = hn::Load(d, lower + j);
      hn::Store(hn::NegMulAdd(s, second, hn::Mul(c, first)), d, upper + j);
      hn::Store(hn::MulAdd(c, second, hn::Mul(s, first)), d, lower + j);
    }
  }
}

}  // namespace sparserec::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sparserec::kernels {

HWY_EXPORT(tridiagonalize);
HWY_EXPORT(apply_eigenbasis);

void tridiagonalize(MatrixSpan<double> s, std::span<double> diagonal, std::span<double> coupling) {
  HWY_DYNAMIC_DISPATCH(tridiagonalize)(s, diagonal, coupling);
}

void apply_eigenbasis(MatrixSpan<const double> reflections, std::span<const Rotation> rotations,
                      MatrixSpan<double> x) {
  HWY_DYNAMIC_DISPATCH(apply_eigenbasis)(reflections, rotations, x);
}

}  // namespace sparserec::kernels
#endif
