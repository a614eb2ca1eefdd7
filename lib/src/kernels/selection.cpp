#include "kernels/selection.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "base/random.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/selection.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sparserec::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Highway 1.0's Compress copies its table to the stack at every call under GCC, so we keep our own.
using Eight = hn::CappedTag<float, 8>;

/// For each 8-bit mask, the positions of its set bits.
alignas(32) constexpr auto set_bits = [] {
  std::array<std::array<Index, 8>, 256> table{};
  for (Index mask = 0; mask < 256; ++mask) {
    for (Index bit = 0, count = 0; bit < 8; ++bit) {
      if ((mask >> bit & 1) != 0) table[mask][count++] = bit;
    }
  }
  return table;
}();

HWY_INLINE const Index* true_lanes(hn::Mask<Eight> mask) {
  std::array<std::uint8_t, 8> bits{};
  hn::StoreMaskBits(Eight(), mask, bits.data());
  return set_bits[bits[0]].data();
}

/// Copies the values above, or else below, the pivot to `kept`, which may be where they are.
template <bool above>
std::size_t keep_side(std::span<const float> values, float pivot, float* kept) {
  const Eight d;
  const auto pivots = hn::Set(d, pivot);
  std::size_t count = 0;
  std::size_t i = 0;
  for (; i + hn::Lanes(d) <= values.size(); i += hn::Lanes(d)) {
    const auto v = hn::LoadU(d, &values[i]);
    const auto keeps = above ? hn::Gt(v, pivots) : hn::Lt(v, pivots);
    hn::StoreU(hn::TableLookupLanes(v, hn::SetTableIndices(d, true_lanes(keeps))), d, kept + count);
    count += hn::CountTrue(d, keeps);
  }
  for (const float value : values.subspan(i)) {
    kept[count] = value;
    count += above ? value > pivot : value < pivot;
  }
  return count;
}

// Quickselect with no branch on the values: count each side of a pivot, then keep one of them.
float kth_largest(std::span<const float> values, std::size_t k, float* scratch) {
  Random random(0, "");
  while (k <= values.size()) {
    const auto draw = [&] { return values[random.below(values.size())]; };
    const std::array<float, 3> drawn{draw(), draw(), draw()};
    const float pivot = 4 * k < values.size() ? std::ranges::max(drawn) : drawn[0];
    Index greater = 0;
    Index at_least = 0;
    for (const float value : values) {
      greater += value > pivot;
      at_least += value >= pivot;
    }
    if (k <= greater) {
      values = {scratch, keep_side<true>(values, pivot, scratch)};
    } else if (k > at_least) {
      values = {scratch, keep_side<false>(values, pivot, scratch)};
      k -= at_least;
    } else {
      return pivot;
    }
  }
  return no_overlap;
}

std::size_t positions_at_least(std::span<const float> values, float threshold, Index* positions) {
  const Eight d;
  const hn::Rebind<Index, Eight> di;
  std::size_t count = 0;
  std::size_t i = 0;
  for (; i + hn::Lanes(d) <= values.size(); i += hn::Lanes(d)) {
    const auto reaches = hn::Ge(hn::LoadU(d, &values[i]), hn::Set(d, threshold));
    hn::StoreU(hn::Add(hn::LoadU(di, true_lanes(reaches)), hn::Set(di, i)), di, positions + count);
    count += hn::CountTrue(d, reaches);
  }
  for (; i < values.size(); ++i) {
    positions[count] = i;
    count += values[i] >= threshold;
  }
  return count;
}

std::size_t take_nonzero(std::span<float> sums, Index* positions, float* values) {
  const Eight d;
  const hn::Rebind<Index, Eight> di;
  std::size_t count = 0;
  std::size_t i = 0;
  for (; i + hn::Lanes(d) <= sums.size(); i += hn::Lanes(d)) {
    const auto v = hn::LoadU(d, &sums[i]);
    const auto keeps = hn::Not(hn::Eq(v, hn::Zero(d)));
    const Index* const lanes = true_lanes(keeps);
    hn::StoreU(hn::Add(hn::LoadU(di, lanes), hn::Set(di, i)), di, positions + count);
    hn::StoreU(hn::TableLookupLanes(v, hn::SetTableIndices(d, lanes)), d, values + count);
    hn::StoreU(hn::Zero(d), d, &sums[i]);
    count += hn::CountTrue(d, keeps);
  }
  for (; i < sums.size(); ++i) {
    positions[count] = i;
    values[count] = std::exchange(sums[i], 0);
    count += values[count] != 0;
  }
  return count;
}

}  // namespace sparserec::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sparserec::kernels {

HWY_EXPORT(kth_largest);
HWY_EXPORT(positions_at_least);
HWY_EXPORT(take_nonzero);

float kth_largest(std::span<const float> values, std::size_t k, float* scratch) {
  return HWY_DYNAMIC_DISPATCH(kth_largest)(values, k, scratch);
}

std::size_t positions_at_least(std::span<const float> values, float threshold, Index* positions) {
  return HWY_DYNAMIC_DISPATCH(positions_at_least)(values, threshold, positions);
}

std::size_t take_nonzero(std::span<float> sums, Index* positions, float* values) {
  return HWY_DYNAMIC_DISPATCH(take_nonzero)(sums, positions, values);
}

}  // namespace sparserec::kernels
#endif
