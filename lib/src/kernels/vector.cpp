#include "kernels/vector.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/vector.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sparserec::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

float dot(std::span<const float> x, std::span<const float> y) {
  const hn::ScalableTag<float> d;
  const std::size_t lanes = hn::Lanes(d);
  auto even = hn::Zero(d);
  auto odd = hn::Zero(d);
  std::size_t i = 0;
  for (; i + 2 * lanes <= x.size(); i += 2 * lanes) {
    even = hn::MulAdd(hn::LoadU(d, &x[i]), hn::LoadU(d, &y[i]), even);
    odd = hn::MulAdd(hn::LoadU(d, &x[i + lanes]), hn::LoadU(d, &y[i + lanes]), odd);
  }
  if (i + lanes <= x.size()) {
    even = hn::MulAdd(hn::LoadU(d, &x[i]), hn::LoadU(d, &y[i]), even);
    i += lanes;
  }
  float sum = hn::GetLane(hn::SumOfLanes(d, hn::Add(even, odd)));
  for (; i < x.size(); ++i) sum += x[i] * y[i];
  return sum;
}

void add_scaled(float a, std::span<const float> x, std::span<float> y) {
  const hn::ScalableTag<float> d;
  const std::size_t lanes = hn::Lanes(d);
  std::size_t i = 0;
  for (; i + lanes <= x.size(); i += lanes) {
    hn::StoreU(hn::MulAdd(hn::Set(d, a), hn::LoadU(d, &x[i]), hn::LoadU(d, &y[i])), d, &y[i]);
  }
  for (; i < x.size(); ++i) y[i] += a * x[i];
}

std::size_t find_at_least(std::span<const float> values, float threshold) {
  const hn::ScalableTag<float> d;
  const std::size_t lanes = hn::Lanes(d);
  std::size_t i = 0;
  for (; i + lanes <= values.size(); i += lanes) {
    const auto reaches = hn::Ge(hn::LoadU(d, &values[i]), hn::Set(d, threshold));
    if (!hn::AllFalse(d, reaches)) return i + hn::FindFirstTrue(d, reaches);
  }
  while (i < values.size() && !(values[i] >= threshold)) ++i;
  return i;
}

}  // namespace sparserec::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sparserec::kernels {

HWY_EXPORT(dot);
HWY_EXPORT(add_scaled);
HWY_EXPORT(find_at_least);

float dot(std::span<const float> x, std::span<const float> y) {
  return HWY_DYNAMIC_DISPATCH(dot)(x, y);
}

void add_scaled(float a, std::span<const float> x, std::span<float> y) {
  HWY_DYNAMIC_DISPATCH(add_scaled)(a, x, y);
}

std::size_t find_at_least(std::span<const float> values, float threshold) {
  return HWY_DYNAMIC_DISPATCH(find_at_least)(values, threshold);
}

}  // namespace sparserec::kernels
#endif
