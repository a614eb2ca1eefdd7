#include "kernels/network.hpp"

#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/network.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// It needs the two above.
#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace sparserec::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

float softmax(std::span<float> x) {
  const hn::ScalableTag<float> d;
  const std::size_t lanes = hn::Lanes(d);
  auto highest = hn::LoadU(d, x.data());
  for (std::size_t i = lanes; i < x.size(); i += lanes)
    highest = hn::Max(highest, hn::LoadU(d, &x[i]));
  highest = hn::MaxOfLanes(d, highest);
  auto sum = hn::Zero(d);
  for (std::size_t i = 0; i < x.size(); i += lanes) {
    const auto weight = hn::Exp(d, hn::Max(hn::Sub(hn::LoadU(d, &x[i]), highest), hn::Set(d, -30)));
    hn::StoreU(weight, d, &x[i]);
    sum = hn::Add(sum, weight);
  }
  sum = hn::SumOfLanes(d, sum);
  const auto scale = hn::Div(hn::Set(d, 1), sum);
  for (std::size_t i = 0; i < x.size(); i += lanes)
    hn::StoreU(hn::Mul(hn::LoadU(d, &x[i]), scale), d, &x[i]);
  return hn::GetLane(highest) + std::log(hn::GetLane(sum));
}

void descend_adam(AdamStep rate, std::span<const float> gradient, AdamRow row) {
  const hn::ScalableTag<float> d;
  for (std::size_t i = 0; i < gradient.size(); i += hn::Lanes(d)) {
    // The small constants keep the moments of idle weights from becoming subnormal.
    const auto g = hn::Add(hn::LoadU(d, &gradient[i]), hn::Set(d, 1e-12F));
    auto mean = hn::LoadU(d, &row.means[i]);
    auto square = hn::LoadU(d, &row.squares[i]);
    mean = hn::MulAdd(hn::Set(d, 0.1F), hn::Sub(g, mean), mean);
    square = hn::MulAdd(hn::Set(d, 0.02F), hn::Sub(hn::MulAdd(g, g, hn::Set(d, 1e-10F)), square),
                        square);
    const auto kept = hn::Mul(hn::Set(d, rate.keep), hn::LoadU(d, &row.values[i]));
    hn::StoreU(hn::NegMulAdd(hn::Set(d, rate.step), hn::Div(mean, hn::Sqrt(square)), kept), d,
               &row.values[i]);
    hn::StoreU(mean, d, &row.means[i]);
    hn::StoreU(square, d, &row.squares[i]);
  }
}

}  // namespace sparserec::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sparserec::kernels {

HWY_EXPORT(softmax);
HWY_EXPORT(descend_adam);

float softmax(std::span<float> x) { return HWY_DYNAMIC_DISPATCH(softmax)(x); }

void descend_adam(AdamStep rate, std::span<const float> gradient, AdamRow row) {
  HWY_DYNAMIC_DISPATCH(descend_adam)(rate, gradient, row);
}

}  // namespace sparserec::kernels
#endif
