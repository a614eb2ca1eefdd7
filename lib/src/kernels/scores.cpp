#include "kernels/scores.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/scores.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sparserec::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

ScoreRange range_of(std::span<const float> scores) {
  const hn::ScalableTag<float> d;
  ScoreRange range;
  auto sum = hn::Zero(d);
  auto low = hn::Set(d, range.low);
  auto high = hn::Set(d, range.high);
  std::size_t i = 0;
  for (; i + hn::Lanes(d) <= scores.size(); i += hn::Lanes(d)) {
    const auto v = hn::LoadU(d, &scores[i]);
    const auto is_score = hn::Eq(v, v);
    range.count += hn::CountTrue(d, is_score);
    sum = hn::Add(sum, hn::IfThenElseZero(is_score, v));
    low = hn::IfThenElse(hn::Lt(v, low), v, low);
    high = hn::IfThenElse(hn::Gt(v, high), v, high);
  }
  range.sum = hn::GetLane(hn::SumOfLanes(d, sum));
  range.low = hn::GetLane(hn::MinOfLanes(d, low));
  range.high = hn::GetLane(hn::MaxOfLanes(d, high));
  for (const float score : scores.subspan(i)) {
    if (std::isnan(score)) continue;
    range = {range.count + 1, range.sum + score, std::min(range.low, score),
             std::max(range.high, score)};
  }
  return range;
}

void add_curves(const std::array<float, 3>& weights, std::span<const float> scores, float stand_in,
                std::span<float> sums) {
  const hn::ScalableTag<float> d;
  for (std::size_t i = 0; i < scores.size(); i += hn::Lanes(d)) {
    const auto v = hn::LoadU(d, &scores[i]);
    const auto z = hn::IfThenElse(hn::Eq(v, v), v, hn::Set(d, stand_in));
    const auto above = hn::Max(z, hn::Zero(d));
    auto term = hn::Mul(hn::Set(d, weights[0]), z);
    for (std::size_t c = 0; c < curve_knees.size(); ++c) {
      const auto curve = hn::Div(above, hn::Add(above, hn::Set(d, curve_knees[c])));
      term = hn::MulAdd(hn::Set(d, weights[c + 1]), curve, term);
    }
    hn::StoreU(hn::Add(hn::LoadU(d, &sums[i]), term), d, &sums[i]);
  }
}

}  // namespace sparserec::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sparserec::kernels {

HWY_EXPORT(range_of);
HWY_EXPORT(add_curves);

ScoreRange range_of(std::span<const float> scores) {
  return HWY_DYNAMIC_DISPATCH(range_of)(scores);
}

void add_curves(const std::array<float, 3>& weights, std::span<const float> scores, float stand_in,
                std::span<float> sums) {
  HWY_DYNAMIC_DISPATCH(add_curves)(weights, scores, stand_in, sums);
}

}  // namespace sparserec::kernels
#endif
