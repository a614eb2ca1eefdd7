#include "kernels/sparse_row.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/sparse_row.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sparserec::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<float> d;
constexpr std::size_t lanes = hn::MaxLanes(d);
constexpr std::size_t line_vectors = line_floats / lanes;

void subtract_dots(std::span<const float> x, MatrixView m, std::span<const Index> rows,
                   std::span<float> values) {
  for (std::size_t j = 0; j < rows.size(); ++j) {
    const float* row = &m(rows[j], 0);
    auto sum = hn::Zero(d);
    for (std::size_t line = 0; line < m.columns; line += line_floats) {
      for (std::size_t c = 0; c < line_floats; c += lanes) {
        sum = hn::MulAdd(hn::LoadU(d, &x[line + c]), hn::LoadU(d, row + line + c), sum);
      }
    }
    values[j] -= hn::GetLane(hn::SumOfLanes(d, sum));
  }
}

void subtract_outer(SparseRow a, std::span<const float> x, MatrixRef m) {
  for (std::size_t line = 0; line < m.columns; line += line_floats) {
    hn::Vec<decltype(d)> held[line_vectors];
    for (std::size_t v = 0; v < line_vectors; ++v) held[v] = hn::LoadU(d, &x[line + v * lanes]);
    for (std::size_t j = 0; j < a.size(); ++j) {
      const auto factor = hn::Set(d, a.values[j]);
      float* to = &m(a.indices[j], line);
      for (std::size_t v = 0; v < line_vectors; ++v, to += lanes) {
        hn::StoreU(hn::NegMulAdd(factor, held[v], hn::LoadU(d, to)), d, to);
      }
    }
  }
}

}  // namespace sparserec::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sparserec::kernels {

HWY_EXPORT(subtract_dots);
HWY_EXPORT(subtract_outer);

void subtract_dots(std::span<const float> x, MatrixView m, std::span<const Index> rows,
                   std::span<float> values) {
  HWY_DYNAMIC_DISPATCH(subtract_dots)(x, m, rows, values);
}

void subtract_outer(SparseRow a, std::span<const float> x, MatrixRef m) {
  HWY_DYNAMIC_DISPATCH(subtract_outer)(a, x, m);
}

}  // namespace sparserec::kernels
#endif
