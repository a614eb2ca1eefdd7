#include "kernels/contingency.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/contingency.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sparserec::kernels::HWY_NAMESPACE {
namespace {

using Bytes = hn::CappedTag<std::uint8_t, tile_rows>;
using Counts = hn::ScalableTag<std::int32_t>;
using Doubles = hn::ScalableTag<double>;
using Floats = hn::Rebind<float, Doubles>;
using Vector = hn::Vec<Doubles>;

/// For each level of x, level of y and row of the tile.
using Table = std::int32_t[most_levels][most_levels][tile_rows];

/// Counts the tile's levels from `first` on in at most 255 columns, so that a byte holds each
/// count.
template <bool adds>
HWY_INLINE void count_levels(std::span<const Index> columns, const std::uint8_t* tile,
                             std::size_t first, std::int32_t (*counts)[tile_rows]) {
  const Bytes d;
  HWY_ALIGN std::uint8_t bytes[levels_in_pass][tile_rows];
  for (std::size_t row = 0; row < tile_rows; row += hn::Lanes(d)) {
    hn::Vec<Bytes> sums[levels_in_pass];
    std::ranges::fill(sums, hn::Zero(d));
    for (const std::size_t column : columns) {
      const auto y = hn::Load(d, tile + column * tile_rows + row);
#pragma GCC unroll 5
      for (std::size_t b = 0; b < levels_in_pass; ++b)
        sums[b] = count_where(d, hn::Eq(y, hn::Set(d, first + b + 1)), sums[b]);
    }
#pragma GCC unroll 5
    for (std::size_t b = 0; b < levels_in_pass; ++b) hn::StoreU(sums[b], d, &bytes[b][row]);
  }
  const Counts wide;
  for (std::size_t b = 0; b < levels_in_pass; ++b) {
    for (std::size_t row = 0; row < tile_rows; row += hn::Lanes(wide)) {
      const auto more =
          hn::PromoteTo(wide, hn::LoadU(hn::Rebind<std::uint8_t, Counts>(), &bytes[b][row]));
      std::int32_t* const to = &counts[first + b][row];
      hn::Store(adds ? hn::Add(more, hn::Load(wide, to)) : more, wide, to);
    }
  }
}

HWY_INLINE void fill_table(const LevelRows& rows, std::size_t row, const std::uint8_t* tile,
                           Table& table) {
  constexpr Offset most = 255;
  for (std::size_t a = 0; a < rows.levels; ++a) {
    const Offset begin = rows.offsets[row * rows.levels + a];
    const Offset end = rows.offsets[row * rows.levels + a + 1];
    const auto from = [&](Offset at) {
      return std::span(rows.columns + at, std::min(most, end - at));
    };
    for (std::size_t first = 0; first < rows.levels; first += levels_in_pass) {
      count_levels<false>(from(begin), tile, first, table[a]);
      for (Offset at = begin + most; at < end; at += most)
        count_levels<true>(from(at), tile, first, table[a]);
    }
  }
}

/// Sums over one side of an overlap, whose levels come in ascending order.
struct Margin {
  Vector n, sum, squares, commonest;

  /// Returns what stands for the level: its value, or with none its mean rank.
  HWY_INLINE Vector add(Vector count, const double* values, std::size_t level) {
    const Doubles d;
    const Vector x =
        values != nullptr ? hn::Set(d, values[level]) : hn::MulAdd(count, hn::Set(d, 0.5), n);
    const Vector total = hn::Mul(count, x);
    n = hn::Add(n, count);
    sum = hn::Add(sum, total);
    squares = hn::MulAdd(total, x, squares);
    commonest = hn::Max(commonest, count);
    return x;
  }

  /// n² times the variance, and exactly 0 for a constant.
  HWY_INLINE Vector spread() const {
    return hn::IfThenZeroElse(hn::Eq(commonest, n), hn::NegMulAdd(sum, sum, hn::Mul(n, squares)));
  }
};

/// For one vector of the tile's rows. `Levels` is 0, or their number if that is known.
template <std::size_t Levels>
HWY_INLINE hn::Vec<Floats> correlations(const LevelRows& rows, const Table& table, std::size_t row,
                                        const Support& support) {
  const Doubles d;
  const hn::Rebind<std::int32_t, Doubles> narrow;
  const std::size_t levels = Levels > 0 ? Levels : rows.levels;
  Margin x{hn::Zero(d), hn::Zero(d), hn::Zero(d), hn::Zero(d)};
  Margin y = x;
  Vector of_level[most_levels];
  for (std::size_t b = 0; b < levels; ++b) {
    auto count = hn::Zero(narrow);
    for (std::size_t a = 0; a < levels; ++a)
      count = hn::Add(count, hn::Load(narrow, &table[a][b][row]));
    of_level[b] = y.add(hn::PromoteTo(d, count), rows.values, b);
  }
  Vector products = hn::Zero(d);
  for (std::size_t a = 0; a < levels; ++a) {
    Vector count = hn::Zero(d);
    Vector sum = hn::Zero(d);
    for (std::size_t b = 0; b < levels; ++b) {
      const Vector pairs = hn::PromoteTo(d, hn::Load(narrow, &table[a][b][row]));
      count = hn::Add(count, pairs);
      sum = hn::MulAdd(pairs, of_level[b], sum);
    }
    products = hn::MulAdd(x.add(count, rows.values, a), sum, products);
  }

  const Vector n = x.n;
  const Vector spreads = hn::Mul(x.spread(), y.spread());
  const Vector covariance = hn::NegMulAdd(x.sum, y.sum, hn::Mul(n, products));
  Vector score = hn::Div(hn::Mul(covariance, n),
                         hn::Mul(hn::Sqrt(spreads), hn::Add(n, hn::Set(d, support.shrinkage))));
  score = hn::Min(hn::Max(score, hn::Set(d, -1)), hn::Set(d, 1));
  score = hn::IfThenElseZero(hn::Gt(spreads, hn::Zero(d)), score);

  // Without vectors, Highway would narrow an infinity to a finite float.
  const Floats f;
  const auto overlap = hn::DemoteTo(f, n);
  const auto scant = hn::IfThenElse(hn::Eq(overlap, hn::Zero(f)), hn::Set(f, no_overlap),
                                    hn::Set(f, support.scant_score));
  return hn::IfThenElse(hn::Lt(overlap, hn::Set(f, support.min_overlap)), scant,
                        hn::DemoteTo(f, score));
}

}  // namespace

void correlate_with_tile(const LevelRows& rows, const std::uint8_t* tile, const Support& support,
                         std::span<float> scores) {
  const Floats floats;
  HWY_ALIGN Table table;
  for (std::size_t x = 0; x < scores.size() / tile_rows; ++x) {
    fill_table(rows, x, tile, table);
    for (std::size_t y = 0; y < tile_rows; y += hn::Lanes(floats)) {
      const auto score = rows.levels == 5 ? correlations<5>(rows, table, y, support)
                                          : correlations<0>(rows, table, y, support);
      hn::StoreU(score, floats, &scores[x * tile_rows + y]);
    }
  }
}

}  // namespace sparserec::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sparserec::kernels {

HWY_EXPORT(correlate_with_tile);

void correlate_with_tile(const LevelRows& rows, const std::uint8_t* tile, const Support& support,
                         std::span<float> scores) {
  HWY_DYNAMIC_DISPATCH(correlate_with_tile)(rows, tile, support, scores);
}

}  // namespace sparserec::kernels
#endif
