// Forming A and factorising it are the same work: a few rows of the upper triangle, held in
// registers, gain or lose the outer products of some other rows.
#include "kernels/normal_equations.hpp"

#include <algorithm>
#include <cmath>

#include "base/fail.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/normal_equations.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sparserec::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<float> d;
constexpr std::size_t lanes = hn::MaxLanes(d);
constexpr std::size_t band_rows = lanes == line_floats ? 8 : 4;  // AVX-512 has twice the registers.
constexpr std::size_t widest = band_rows == 8 ? 2 : 3;

constexpr std::size_t vector_start(std::size_t column) { return column / lanes * lanes; }

template <std::size_t Vectors>
HWY_INLINE void update_tile(MatrixView terms, float sign, std::size_t row, std::size_t column,
                            MatrixRef a) {
  hn::Vec<decltype(d)> sums[band_rows * Vectors];
#pragma GCC unroll 24
  for (std::size_t i = 0; i < band_rows * Vectors; ++i) sums[i] = hn::Zero(d);
  for (std::size_t k = 0; k < terms.rows; ++k) {
#pragma GCC unroll 24
    for (std::size_t i = 0; i < band_rows * Vectors; ++i) {
      const auto across = hn::Load(d, &terms(k, column + i % Vectors * lanes));
      sums[i] = hn::MulAdd(hn::Set(d, terms(k, row + i / Vectors)), across, sums[i]);
    }
  }
#pragma GCC unroll 24
  for (std::size_t i = 0; i < band_rows * Vectors; ++i) {
    float* to = &a(row + i / Vectors, column + i % Vectors * lanes);
    hn::Store(hn::MulAdd(hn::Set(d, sign), sums[i], hn::Load(d, to)), d, to);
  }
}

/// A += sign · TᵀT, in the band of rows that starts at `row`, from the diagonal on.
HWY_NOINLINE void update_band(MatrixView terms, float sign, std::size_t row, MatrixRef a) {
  for (std::size_t column = vector_start(row); column < a.columns;) {
    const std::size_t left = (a.columns - column + lanes - 1) / lanes;
    const std::size_t vectors = left == 4 ? 2 : std::min(left, widest);
    if (widest == 3 && vectors == 3) update_tile<3>(terms, sign, row, column, a);
    if (vectors == 2) update_tile<2>(terms, sign, row, column, a);
    if (vectors == 1) update_tile<1>(terms, sign, row, column, a);
    column += vectors * lanes;
  }
}

/// Copies √w_j v_j into `to`, and adds t_j v_j to b.
HWY_INLINE void gather(const Observations& observations, std::size_t j, float* to, float* b) {
  const MatrixView vectors = observations.vectors;
  const float* from = &vectors(observations.rows[j], 0);
  const float root = observations.weights.empty() ? 1 : std::sqrt(observations.weights[j]);
  const auto target = hn::Set(d, observations.targets[j]);
  for (std::size_t c = 0; c < vectors.columns; c += lanes) {
    const auto v = hn::LoadU(d, from + c);
    hn::Store(hn::Mul(hn::Set(d, root), v), d, to + c);
    hn::Store(hn::MulAdd(target, v, hn::Load(d, b + c)), d, b + c);
  }
  if (observations.has_intercept) to[vectors.columns] = root;
}

void add_observations(const Observations& observations, MatrixRef gathered, MatrixRef a, float* b) {
  for (std::size_t first = 0; first < observations.rows.size(); first += gathered.rows) {
    const std::size_t count = std::min(gathered.rows, observations.rows.size() - first);
    for (std::size_t j = 0; j < count; ++j) gather(observations, first + j, &gathered(j, 0), b);
    for (std::size_t row = 0; row < a.columns; row += band_rows) {
      update_band(gathered.row_range(0, count), 1, row, a);
    }
  }
  if (!observations.has_intercept) return;
  for (const float target : observations.targets) b[a.columns - 1] += target;
}

/// y −= factor · x, over the vectors that hold columns [begin, end).
HWY_INLINE void subtract_scaled(float factor, const float* x, std::size_t begin, std::size_t end,
                                float* y) {
  for (std::size_t c = vector_start(begin); c < end; c += lanes) {
    hn::StoreU(hn::NegMulAdd(hn::Set(d, factor), hn::Load(d, x + c), hn::LoadU(d, y + c)), d,
               y + c);
  }
}

// U_ij = (A_ij − Σ_{k<i} U_ki U_kj) / U_ii. The diagonal is kept apart, and zeros take its place
// and that of whatever shares a vector with it, so that the solves need no masks.
bool factorize_upper(MatrixRef a, float* inverse_pivots) {
  for (std::size_t i = 0; i < a.columns; ++i) {
    const std::size_t band = i / band_rows * band_rows;
    if (i == band) update_band(a.row_range(0, band), -1, band, a);
    float* row = &a(i, 0);
    for (std::size_t k = band; k < i; ++k) subtract_scaled(a(k, i), &a(k, 0), i, a.columns, row);
    if (row[i] <= 0 || !std::isfinite(row[i])) return false;
    inverse_pivots[i] = 1 / std::sqrt(row[i]);
    const auto scale = hn::Set(d, inverse_pivots[i]);
    auto cleared = hn::FirstN(d, i % lanes + 1);
    for (std::size_t c = vector_start(i); c < a.columns; c += lanes) {
      hn::Store(hn::IfThenZeroElse(cleared, hn::Mul(scale, hn::Load(d, row + c))), d, row + c);
      cleared = hn::FirstN(d, 0);
    }
  }
  return true;
}

void substitute_forward(MatrixView u, const float* inverse_pivots, float* x) {
  for (std::size_t i = 0; i < u.columns; ++i) {
    subtract_scaled(x[i] * inverse_pivots[i], &u(i, 0), i, u.columns, x);
  }
  for (std::size_t i = 0; i < u.columns; ++i) x[i] *= inverse_pivots[i];
}

void substitute_back(MatrixView u, const float* inverse_pivots, float* x) {
  for (std::size_t i = u.columns; i-- > 0;) {
    const std::size_t first = vector_start(i);
    auto sum = hn::Zero(d);
    for (std::size_t c = vector_start(u.columns - 1); c > first; c -= lanes) {
      sum = hn::MulAdd(hn::Load(d, &u(i, c)), hn::LoadU(d, x + c), sum);
    }
    // Whole vectors are stored, since loading one waits long for a store to a part of it.
    const auto near = hn::LoadU(d, x + first);
    sum = hn::SumOfLanes(d, hn::MulAdd(hn::Load(d, &u(i, first)), near, sum));
    const auto solved = hn::Mul(hn::Sub(near, sum), hn::Set(d, inverse_pivots[i]));
    const auto is_own = hn::Eq(hn::Iota(d, 0), hn::Set(d, static_cast<float>(i - first)));
    hn::StoreU(hn::IfThenElse(is_own, solved, near), d, x + first);
  }
}

}  // namespace
}  // namespace sparserec::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sparserec::kernels {

HWY_EXPORT(add_observations);
HWY_EXPORT(factorize_upper);
HWY_EXPORT(substitute_forward);
HWY_EXPORT(substitute_back);

NormalEquations::NormalEquations(std::size_t unknowns)
    : unknowns_(unknowns),
      matrix_(padded(unknowns), unknowns),
      gathered_(64, unknowns),
      right_side_(padded(unknowns)),
      inverse_pivots_(unknowns) {}

void NormalEquations::clear() {
  std::fill_n(matrix_.ref().data, unknowns_ * padded(unknowns_), 0.0F);
  std::ranges::fill(right_side_, 0.0F);
}

void NormalEquations::add(const Observations& observations) {
  HWY_DYNAMIC_DISPATCH(add_observations)(observations, gathered_, matrix_, right_side_.data());
}

void NormalEquations::add_ridge(std::span<const float> penalties) {
  // Rounding errs in proportion to each unknown's own scale, and adds up over the unknowns.
  const float least_share = 1e-6F * static_cast<float>(unknowns_);
  for (std::size_t i = 0; i < unknowns_; ++i) {
    matrix_(i, i) += std::max({penalties[i], least_share * matrix_(i, i), 1e-30F});
  }
}

void NormalEquations::factorize() {
  if (HWY_DYNAMIC_DISPATCH(factorize_upper)(matrix_, inverse_pivots_.data())) return;
  fail(ErrorCode::numerical,
       "a least-squares problem in {} unknowns has no stable solution; raise the regularisation",
       unknowns_);
}

void NormalEquations::solve_lower(std::span<float> x) const {
  HWY_DYNAMIC_DISPATCH(substitute_forward)(matrix_, inverse_pivots_.data(), x.data());
}

void NormalEquations::solve_upper(std::span<float> x) const {
  HWY_DYNAMIC_DISPATCH(substitute_back)(matrix_, inverse_pivots_.data(), x.data());
}

}  // namespace sparserec::kernels
#endif
