// A pass takes eight observations at a time: first their products with x, and then, while they are
// still in the first cache, their weighted sum.
#include "kernels/conjugate_gradient.hpp"

#include <algorithm>
#include <cstring>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/conjugate_gradient.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sparserec::kernels::HWY_NAMESPACE {
namespace {

constexpr hn::ScalableTag<float> d;
using Vector = hn::Vec<decltype(d)>;
constexpr std::size_t lanes = hn::MaxLanes(d);
constexpr float tiny = std::numeric_limits<float>::min();

constexpr std::size_t group_size = 8;

/// Four of a group's values, from its j-th on. A short group repeats its last observation.
template <bool IsFull>
HWY_INLINE Quad quad_of(const float* values, std::size_t j, std::size_t count) {
  Quad quad;
  if constexpr (IsFull) {
    std::memcpy(&quad, values + j, sizeof quad);
  } else {
    for (std::size_t i = 0; i < 4; ++i) quad[i] = values[std::min(j + i, count - 1)];
  }
  return quad;
}

/// Returns sums of the group's coefficients or, for the curvature, of its terms. `Columns` is 0, or
/// the vectors' width if that is known, so that the loops unroll.
template <Pass Kind, std::size_t Columns, bool IsFull>
HWY_INLINE Quad pass_group(const Observations& seen, std::size_t first, std::size_t count,
                           const float* HWY_RESTRICT x, float intercept, float* HWY_RESTRICT y) {
  const std::size_t columns = Columns > 0 ? Columns : seen.vectors.columns;
  const float* v[group_size];
  Vector s[group_size];
#pragma GCC unroll 8
  for (std::size_t j = 0; j < group_size; ++j) {
    v[j] = &seen.vectors(seen.rows[first + (IsFull ? j : std::min(j, count - 1))], 0);
    s[j] = hn::Mul(hn::LoadU(d, v[j]), hn::LoadU(d, x));
  }
  for (std::size_t c = lanes; c < columns; c += lanes) {
    const Vector part = hn::LoadU(d, x + c);
#pragma GCC unroll 8
    for (std::size_t j = 0; j < group_size; ++j)
      s[j] = hn::MulAdd(hn::LoadU(d, v[j] + c), part, s[j]);
  }

  Quad total{};
#pragma GCC unroll 2
  for (std::size_t j = 0; j < group_size; j += 4) {
    const Quad products = sums_of_lanes(s + j) + intercept;
    Quad gains = products;
    if (!seen.weights.empty()) gains *= quad_of<IsFull>(&seen.weights[first], j, count);
    if (Kind == Pass::residual) gains = quad_of<IsFull>(&seen.targets[first], j, count) - gains;
    if (!IsFull) gains = first_of(gains, static_cast<int>(count) - static_cast<int>(j));
    total += Kind == Pass::curvature ? gains * products : gains;
#pragma GCC unroll 4
    for (std::size_t i = 0; i < 4; ++i) s[j + i] = hn::Set(d, gains[i]);
  }
  if (Kind == Pass::curvature) return total;

  // Meanwhile the first pass over a row fetches the next group, which is likely in a far cache.
  const bool has_next = first + 2 * group_size <= seen.rows.size();
  for (std::size_t c = 0; c < columns; c += lanes) {
    if (Kind == Pass::residual && IsFull && has_next && c % line_floats == 0) {
      for (const Index row : seen.rows.subspan(first + group_size, group_size))
        hwy::Prefetch(&seen.vectors(row, c));
    }
    Vector sums[2] = {hn::LoadU(d, y + c), hn::Mul(s[0], hn::LoadU(d, v[0] + c))};
#pragma GCC unroll 8
    for (std::size_t j = 1; j < group_size; ++j) {
      sums[j / 5] = hn::MulAdd(s[j], hn::LoadU(d, v[j] + c), sums[j / 5]);
    }
    hn::StoreU(hn::Add(sums[0], sums[1]), d, y + c);
  }
  return total;
}

// `seen` is a copy, which no store to y can alias.
template <Pass Kind, std::size_t Columns>
HWY_NOINLINE float pass_groups(const Observations seen, const float* HWY_RESTRICT x,
                               float* HWY_RESTRICT y) {
  const float intercept = seen.has_intercept ? x[seen.vectors.columns] : 0;
  const std::size_t groups = seen.rows.size() / group_size;
  // A product runs backwards, to start among the rows that the pass before left in the caches.
  const auto start_of = [&](std::size_t g) {
    return group_size * (Kind == Pass::product ? groups - 1 - g : g);
  };
  Quad total{};
  for (std::size_t g = 0; g < groups; ++g) {
    total += pass_group<Kind, Columns, true>(seen, start_of(g), group_size, x, intercept, y);
  }
  if (const std::size_t rest = seen.rows.size() % group_size; rest > 0)
    total += pass_group<Kind, Columns, false>(seen, group_size * groups, rest, x, intercept, y);
  if (Kind != Pass::curvature && seen.has_intercept) y[seen.vectors.columns] += sum_of(total);
  return sum_of(total);
}

template <Pass Kind>
HWY_INLINE float pass(const Observations& seen, const float* x, float* y) {
  if (seen.vectors.columns == 4 * lanes) return pass_groups<Kind, 4 * lanes>(seen, x, y);
  if (seen.vectors.columns == 8 * lanes) return pass_groups<Kind, 8 * lanes>(seen, x, y);
  return pass_groups<Kind, 0>(seen, x, y);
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
