#include "kernels/panels.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/panels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sparserec::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<float> d;
constexpr std::size_t lanes = hn::MaxLanes(d);

/// One panel for `rows` queries, in tiles of `rows` × `width` vectors that stay in registers.
template <std::size_t rows, std::size_t width>
HWY_INLINE void score_panel(const PanelQuery* queries, const float* panel, std::size_t rank,
                            float* scores, std::size_t stride) {
  for (std::size_t first = 0; first < panel_width; first += width * lanes) {
    hn::Vec<decltype(d)> sums[rows][width];
    for (auto& row : sums) {
      for (std::size_t v = 0; v < width; ++v) row[v] = hn::LoadU(d, panel + first + v * lanes);
    }
    for (std::size_t k = 0; k < rank; ++k) {
      const float* const line = panel + (k + 1) * panel_width + first;
#pragma GCC unroll 8
      for (std::size_t q = 0; q < rows; ++q) {
        const auto factor = hn::Set(d, queries[q].vector[k]);
#pragma GCC unroll 8
        for (std::size_t v = 0; v < width; ++v) {
          sums[q][v] = hn::MulAdd(factor, hn::LoadU(d, line + v * lanes), sums[q][v]);
        }
      }
    }
#pragma GCC unroll 8
    for (std::size_t q = 0; q < rows; ++q) {
      for (std::size_t v = 0; v < width; ++v) {
        hn::StoreU(hn::Add(sums[q][v], hn::Set(d, queries[q].offset)), d,
                   scores + q * stride + first + v * lanes);
      }
    }
  }
}

void score_panels(std::span<const PanelQuery> queries, std::span<const float> panels,
                  std::size_t rank, MatrixRef scores) {
  constexpr std::size_t widest = std::min<std::size_t>(8, panel_width / lanes);
  for (std::size_t p = 0; p < panels.size() / panel_floats(rank); ++p) {
    const float* const panel = &panels[p * panel_floats(rank)];
    std::size_t q = 0;
    for (; q + 6 <= queries.size(); q += 6) {
      score_panel<6, 2>(&queries[q], panel, rank, &scores(q, p * panel_width), scores.stride);
    }
    for (; q < queries.size(); ++q) {
      score_panel<1, widest>(&queries[q], panel, rank, &scores(q, p * panel_width), scores.stride);
    }
  }
}

}  // namespace sparserec::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sparserec::kernels {

HWY_EXPORT(score_panels);

void score_panels(std::span<const PanelQuery> queries, std::span<const float> panels,
                  std::size_t rank, MatrixRef scores) {
  HWY_DYNAMIC_DISPATCH(score_panels)(queries, panels, rank, scores);
}

}  // namespace sparserec::kernels
#endif
