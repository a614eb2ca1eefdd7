// A pass takes eight observations at a time: first their products with x, and then, while they are
// still in the first cache, their weighted sum.
#include "kernels/conjugate_gradient.hpp"

#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/conjugate_gradient.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sparserec::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<float> d;
using Vector = hn::Vec<decltype(d)>;
constexpr std::size_t lanes = hn::MaxLanes(d);
constexpr float tiny = std::numeric_limits<float>::min();

/// Returns the sum of the group's coefficients or, for the curvature, of its terms.
template <Pass Kind, std::size_t Count>
HWY_INLINE Vector pass_group(const Observations& seen, std::size_t first, const float* x,
                             float intercept, float* y) {
  const std::size_t columns = seen.vectors.columns;
  const float* v[Count];
  Vector s[Count];
#pragma GCC unroll 8
  for (std::size_t j = 0; j < Count; ++j) {
    v[j] = &seen.vectors(seen.rows[first + j], 0);
    s[j] = hn::IfThenElseZero(hn::FirstN(d, 1), hn::Set(d, intercept));
  }
  for (std::size_t c = 0; c < columns; c += lanes) {
    const Vector part = hn::LoadU(d, x + c);
#pragma GCC unroll 8
    for (std::size_t j = 0; j < Count; ++j) s[j] = hn::MulAdd(hn::LoadU(d, v[j] + c), part, s[j]);
  }

  Vector total = hn::Zero(d);
#pragma GCC unroll 8
  for (std::size_t j = 0; j < Count; ++j) {
    const Vector product = hn::SumOfLanes(d, s[j]);
    s[j] = seen.weights.empty() ? product : hn::Mul(hn::Set(d, seen.weights[first + j]), product);
    if (Kind == Pass::residual) s[j] = hn::Sub(hn::Set(d, seen.targets[first + j]), s[j]);
    total = Kind == Pass::curvature ? hn::MulAdd(s[j], product, total) : hn::Add(total, s[j]);
  }
  if (Kind == Pass::curvature) return total;

  for (std::size_t c = 0; c < columns; c += lanes) {
    Vector sums[2] = {hn::LoadU(d, y + c), hn::Zero(d)};
#pragma GCC unroll 8
    for (std::size_t j = 0; j < Count; ++j) {
      sums[j % 2] = hn::MulAdd(s[j], hn::LoadU(d, v[j] + c), sums[j % 2]);
    }
    hn::StoreU(hn::Add(sums[0], sums[1]), d, y + c);
  }
  return total;
}

// `seen` is a copy, which no store to y can alias.
template <Pass Kind>
HWY_NOINLINE float pass(const Observations seen, const float* x, float* y) {
  const float intercept = seen.has_intercept ? x[seen.vectors.columns] : 0;
  const std::size_t count = seen.rows.size();
  Vector total = hn::Zero(d);
  const std::size_t groups = count / 8;
  // A product runs backwards, to start among the rows that the pass before left in the caches.
  const auto first_of = [&](std::size_t g) {
    return 8 * (Kind == Pass::product ? groups - 1 - g : g);
  };
  for (std::size_t g = 0; g < groups; ++g) {
    if (Kind == Pass::residual && g + 1 < groups) {
      for (const Index row : seen.rows.subspan(first_of(g + 1), 8))
        hwy::Prefetch(&seen.vectors(row, 0));
    }
    total = hn::Add(total, pass_group<Kind, 8>(seen, first_of(g), x, intercept, y));
  }
  std::size_t j = 8 * groups;
  for (; j + 2 <= count; j += 2)
    total = hn::Add(total, pass_group<Kind, 2>(seen, j, x, intercept, y));
  if (j < count) total = hn::Add(total, pass_group<Kind, 1>(seen, j, x, intercept, y));
  if (Kind != Pass::curvature && seen.has_intercept) y[seen.vectors.columns] += hn::GetLane(total);
  return hn::GetLane(total);
}

/// z = a x ∘ y
HWY_INLINE void multiply_each(float a, const float* x, const float* y, std::span<float> z) {
  for (std::size_t c = 0; c < z.size(); c += lanes) {
    const Vector product = hn::Mul(hn::LoadU(d, x + c), hn::LoadU(d, y + c));
    hn::StoreU(hn::Mul(hn::Set(d, a), product), d, &z[c]);
  }
}

/// z = a x + y
HWY_INLINE void combine(float a, const float* x, const float* y, std::span<float> z) {
  for (std::size_t c = 0; c < z.size(); c += lanes) {
    hn::StoreU(hn::MulAdd(hn::Set(d, a), hn::LoadU(d, x + c), hn::LoadU(d, y + c)), d, &z[c]);
  }
}

HWY_INLINE float inner_product(std::span<const float> x, const float* y) {
  Vector sum = hn::Zero(d);
  for (std::size_t c = 0; c < x.size(); c += lanes) {
    sum = hn::MulAdd(hn::LoadU(d, &x[c]), hn::LoadU(d, y + c), sum);
  }
  return hn::GetLane(hn::SumOfLanes(d, sum));
}

}  // namespace

float run_one_pass(Pass kind, const Observations& seen, const float* x, float* y) {
  if (kind == Pass::residual) return pass<Pass::residual>(seen, x, y);
  return kind == Pass::product ? pass<Pass::product>(seen, x, y)
                               : pass<Pass::curvature>(seen, x, nullptr);
}

bool run_conjugate_gradient(const RidgeProblem& problem, Stopping stopping, MatrixRef scratch,
                            std::span<float> x) {
  const std::span<float> inverse = scratch.row(0);
  const std::span<float> residual = scratch.row(1);
  const std::span<float> direction = scratch.row(2);
  const std::span<float> image = scratch.row(3);  // A · direction, or the scaled residual
  for (std::size_t c = 0; c < inverse.size(); c += lanes) {
    const Vector diagonal = hn::Max(hn::LoadU(d, &problem.preconditioner[c]), hn::Set(d, 1e-30F));
    hn::StoreU(hn::Div(hn::Set(d, 1), diagonal), d, &inverse[c]);
  }
  multiply_each(-1, problem.ridge.data(), x.data(), residual);
  pass<Pass::residual>(problem.observations, x.data(), residual.data());
  multiply_each(1, inverse.data(), residual.data(), direction);
  float size = inner_product(residual, direction.data());
  const float enough = stopping.tolerance * stopping.tolerance * size + tiny;

  for (std::size_t step = 1; !(size <= enough); ++step) {
    // The last step needs no new residual, and so only the curvature along its direction.
    const bool is_last = step >= stopping.steps;
    multiply_each(1, problem.ridge.data(), direction.data(), image);
    float curvature = 0;
    if (is_last) {
      curvature = pass<Pass::curvature>(problem.observations, direction.data(), nullptr);
    } else {
      pass<Pass::product>(problem.observations, direction.data(), image.data());
    }
    curvature += inner_product(direction, image.data());
    if (curvature <= tiny) return false;
    combine(size / curvature, direction.data(), x.data(), x);
    if (is_last) return false;

    combine(-size / curvature, image.data(), residual.data(), residual);
    multiply_each(1, inverse.data(), residual.data(), image);
    const float new_size = inner_product(residual, image.data());
    combine(new_size / size, direction.data(), image.data(), direction);
    size = new_size;
  }
  return true;
}

}  // namespace sparserec::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sparserec::kernels {

HWY_EXPORT(run_one_pass);
HWY_EXPORT(run_conjugate_gradient);

float run_pass(Pass kind, const Observations& seen, std::span<const float> x, std::span<float> y) {
  return HWY_DYNAMIC_DISPATCH(run_one_pass)(kind, seen, x.data(), y.data());
}

bool ConjugateGradient::improve(const RidgeProblem& problem, Stopping stopping,
                                std::span<float> x) {
  return HWY_DYNAMIC_DISPATCH(run_conjugate_gradient)(problem, stopping, scratch_, x);
}

}  // namespace sparserec::kernels
#endif
