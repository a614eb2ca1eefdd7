#include "kernels/selection.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/selection.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sparserec::kernels::HWY_NAMESPACE {

#if HWY_TARGET == HWY_AVX3
using Floats = hn::ScalableTag<float>;

/// Stores the chosen lanes at the front of a vector's room.
template <class Tag>
HWY_INLINE void store_chosen(hn::Vec<Tag> v, hn::Mask<Floats> chosen, Tag d, hn::TFromD<Tag>* to) {
  hn::StoreU(hn::Compress(v, hn::RebindMask(d, chosen)), d, to);
}
#else
// Highway 1.0's Compress copies its table to the stack at every call under GCC, so we keep our own.
using Floats = hn::CappedTag<float, 8>;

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

template <class Tag>
HWY_INLINE void store_chosen(hn::Vec<Tag> v, hn::Mask<Floats> chosen, Tag d, hn::TFromD<Tag>* to) {
  std::array<std::uint8_t, 8> bits{};
  hn::StoreMaskBits(Floats(), chosen, bits.data());
  hn::StoreU(hn::TableLookupLanes(v, hn::SetTableIndices(d, set_bits[bits[0]].data())), d, to);
}
#endif

constexpr Floats d;
constexpr hn::Rebind<Index, Floats> di;
constexpr std::size_t lanes = hn::MaxLanes(d);

/// Copies the values strictly between the bounds to `kept`, which may be where they are. A `high`
/// of NaN is no bound.
std::size_t keep_between(std::span<const float> values, float low, float high, float* kept) {
  std::size_t count = 0;
  std::size_t i = 0;
  for (; i + lanes <= values.size(); i += lanes) {
    const auto v = hn::LoadU(d, &values[i]);
    const auto keeps = hn::AndNot(hn::Ge(v, hn::Set(d, high)), hn::Gt(v, hn::Set(d, low)));
    store_chosen(v, keeps, d, kept + count);
    count += hn::CountTrue(d, keeps);
  }
  for (const float value : values.subspan(i)) {
    kept[count] = value;
    count += static_cast<int>(value > low) - static_cast<int>(value >= high);
  }
  return count;
}

// Quickselect with a pivot in each lane and no branch on the values: count what reaches each pivot,
// and keep what lies between the two that the answer does.
float kth_among(std::span<const float> values, std::size_t k, float* scratch) {
  const hn::RebindToSigned<Floats> counter;
  float low = no_overlap;
  while (k <= values.size()) {
    HWY_ALIGN float sample[lanes];
    for (std::size_t j = 0; j < lanes; ++j)
      sample[j] = values[(2 * j + 1) * values.size() / (2 * lanes)];
    const auto drawn = hn::Load(d, sample);
    const auto pivots = hn::IfThenElse(hn::Eq(drawn, drawn), drawn, hn::Set(d, low));
    auto counts = hn::Zero(counter);
#pragma GCC unroll 4
    for (const float value : values)
      counts =
          count_where(counter, hn::RebindMask(counter, hn::Ge(hn::Set(d, value), pivots)), counts);

    const auto is_short = hn::Lt(counts, hn::Set(counter, k));
    const auto is_high = hn::RebindMask(d, is_short);
    low = hn::GetLane(hn::MaxOfLanes(d, hn::IfThenElse(is_high, hn::Set(d, low), pivots)));
    const float high =
        hn::AllFalse(d, is_high)
            ? NAN
            : hn::GetLane(hn::MinOfLanes(d, hn::IfThenElse(is_high, pivots, hn::Set(d, INFINITY))));
    k -= hn::GetLane(hn::MaxOfLanes(counter, hn::IfThenElseZero(is_short, counts)));
    if (high <= low) break;  // Too few of them are numbers.
    values = {scratch, keep_between(values, low, high, scratch)};
  }
  return low;
}

// The values are dealt into 2 k groups, and k of the groups' maxima reach their own k-th largest.
float bound_on_kth(std::span<const float> values, std::size_t k, float* scratch) {
  const std::size_t groups = (2 * k + lanes - 1) / lanes * lanes;
  if (2 * groups > values.size()) return no_overlap;
  for (std::size_t group = 0; group < groups; group += lanes) {
    auto most = hn::Set(d, no_overlap);
    for (std::size_t i = group; i + lanes <= values.size(); i += groups)
      most = hn::Max(hn::LoadU(d, &values[i]), most);
    hn::StoreU(most, d, scratch + group);
  }
  return kth_among({scratch, groups}, k, scratch);
}

float kth_largest(std::span<const float> values, std::size_t k, float* scratch) {
  const float bound = bound_on_kth(values, k, scratch);
  if (bound > no_overlap) values = {scratch, keep_between(values, bound, NAN, scratch)};
  return std::max(bound, kth_among(values, k, scratch));
}

std::size_t keep_at_least(const Scored& all, float threshold, float* scores, Index* indices) {
  const auto [values, given] = all;
  const bool are_rare = values.size() > 512 * lanes;  // Then the branch is easy to predict.
  std::size_t count = 0;
  std::size_t i = 0;
  for (; i + lanes <= values.size(); i += lanes) {
    const auto v = hn::LoadU(d, &values[i]);
    const auto reaches = hn::Ge(v, hn::Set(d, threshold));
    if (are_rare && hn::AllFalse(d, reaches)) continue;
    store_chosen(
        given.empty() ? hn::Add(hn::Iota(di, 0), hn::Set(di, i)) : hn::LoadU(di, &given[i]),
        reaches, di, indices + count);
    store_chosen(v, reaches, d, scores + count);
    count += hn::CountTrue(d, reaches);
  }
  for (; i < values.size(); ++i) {
    const float value = values[i];
    indices[count] = given.empty() ? i : given[i];
    scores[count] = value;
    count += value >= threshold;
  }
  return count;
}

std::size_t positions_at_least(std::span<const float> values, float threshold, Index* positions) {
  std::size_t count = 0;
  std::size_t i = 0;
  for (auto places = hn::Iota(di, 0); i + lanes <= values.size(); i += lanes) {
    const auto reaches = hn::Ge(hn::LoadU(d, &values[i]), hn::Set(d, threshold));
    store_chosen(hn::Add(places, hn::Set(di, i)), reaches, di, positions + count);
    count += hn::CountTrue(d, reaches);
  }
  for (; i < values.size(); ++i) {
    positions[count] = i;
    count += values[i] >= threshold;
  }
  return count;
}

std::size_t take_nonzero(std::span<float> sums, Index* positions, float* values) {
  std::size_t count = 0;
  std::size_t i = 0;
  for (auto places = hn::Iota(di, 0); i + lanes <= sums.size(); i += lanes) {
    const auto v = hn::LoadU(d, &sums[i]);
    const auto keeps = hn::Not(hn::Eq(v, hn::Zero(d)));
    store_chosen(hn::Add(places, hn::Set(di, i)), keeps, di, positions + count);
    store_chosen(v, keeps, d, values + count);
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
HWY_EXPORT(bound_on_kth);
HWY_EXPORT(keep_at_least);
HWY_EXPORT(positions_at_least);
HWY_EXPORT(take_nonzero);

float kth_largest(std::span<const float> values, std::size_t k, float* scratch) {
  return HWY_DYNAMIC_DISPATCH(kth_largest)(values, k, scratch);
}

float bound_on_kth(std::span<const float> values, std::size_t k, float* scratch) {
  return HWY_DYNAMIC_DISPATCH(bound_on_kth)(values, k, scratch);
}

std::size_t keep_at_least(const Scored& all, float threshold, float* scores, Index* indices) {
  return HWY_DYNAMIC_DISPATCH(keep_at_least)(all, threshold, scores, indices);
}

std::size_t positions_at_least(std::span<const float> values, float threshold, Index* positions) {
  return HWY_DYNAMIC_DISPATCH(positions_at_least)(values, threshold, positions);
}

std::size_t take_nonzero(std::span<float> sums, Index* positions, float* values) {
  return HWY_DYNAMIC_DISPATCH(take_nonzero)(sums, positions, values);
}

}  // namespace sparserec::kernels
#endif
