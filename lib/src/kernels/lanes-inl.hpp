// What the kernels share of work across lanes. It is included once for each instruction set.
#if defined(SPARSEREC_KERNELS_LANES) == defined(HWY_TARGET_TOGGLE)
#ifdef SPARSEREC_KERNELS_LANES
#undef SPARSEREC_KERNELS_LANES
#else
#define SPARSEREC_KERNELS_LANES
#endif

#include <hwy/highway.h>

#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace sparserec::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Quad = float __attribute__((vector_size(16)));

/// The sum of a vector's blocks of four lanes.
template <class Tag>
HWY_INLINE Quad sum_of_blocks(Tag d, hn::Vec<Tag> blocks) {
  if constexpr (hn::MaxLanes(Tag()) > 4) {
    const hn::Half<Tag> half;
    return sum_of_blocks(half, hn::Add(hn::LowerHalf(half, blocks), UpperHalf(half, blocks)));
  } else {
    Quad sums;
    hn::StoreU(blocks, d, reinterpret_cast<float*>(&sums));
    return sums;
  }
}

/// Element j is the sum of the lanes of v[j], for half the shuffles of four separate sums.
HWY_INLINE Quad sums_of_lanes(const hn::Vec<hn::ScalableTag<float>>* v) {
#if HWY_TARGET == HWY_SCALAR
  return Quad{hn::GetLane(v[0]), hn::GetLane(v[1]), hn::GetLane(v[2]), hn::GetLane(v[3])};
#else
  const hn::ScalableTag<float> d;
  const hn::Repartition<std::uint64_t, decltype(d)> pairs;
  const auto first = hn::BitCast(
      pairs, hn::Add(hn::InterleaveLower(d, v[0], v[1]), hn::InterleaveUpper(d, v[0], v[1])));
  const auto second = hn::BitCast(
      pairs, hn::Add(hn::InterleaveLower(d, v[2], v[3]), hn::InterleaveUpper(d, v[2], v[3])));
  return sum_of_blocks(d, hn::Add(hn::BitCast(d, hn::InterleaveLower(pairs, first, second)),
                                  hn::BitCast(d, hn::InterleaveUpper(pairs, first, second))));
#endif
}

HWY_INLINE float sum_of(Quad x) { return (x[0] + x[1]) + (x[2] + x[3]); }

/// `x` in its first `count` elements, and 0 after them.
HWY_INLINE Quad first_of(Quad x, int count) {
  using Places = int __attribute__((vector_size(16)));
  return Places{0, 1, 2, 3} < count ? x : Quad{};
}

/// Adds 1 to the whole numbers in the lanes where `holds`.
template <class Tag>
HWY_INLINE hn::Vec<Tag> count_where(Tag d, hn::Mask<Tag> holds, hn::Vec<Tag> counts) {
#if HWY_TARGET == HWY_AVX3
  return hn::IfThenElse(holds, hn::Add(counts, hn::Set(d, 1)), counts);
#else
  return hn::Sub(counts, hn::VecFromMask(d, holds));
#endif
}

}  // namespace sparserec::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
