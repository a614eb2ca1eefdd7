#include "kernels/overlap.hpp"

#include <algorithm>
#include <array>
#include <type_traits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/overlap.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sparserec::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::CappedTag<float, tile_rows / 2>;
using Vector = hn::Vec<Floats>;

// The sums of one y are, as far as its formula needs them: Σxy or Σ(x − y)², then n, Σx², Σy².

constexpr bool is_distance(Formula formula) {
  return formula == Formula::euclidean || formula == Formula::msd;
}

/// Calls `body` with the formula as a compile-time constant.
template <class Body>
void with_constant(Formula formula, const Body& body) {
  using enum Formula;
  if (formula == dot) body(std::integral_constant<Formula, dot>{});
  if (formula == counted_dot) body(std::integral_constant<Formula, counted_dot>{});
  if (formula == cosine) body(std::integral_constant<Formula, cosine>{});
  if (is_distance(formula)) body(std::integral_constant<Formula, msd>{});
}

template <Formula formula>
HWY_INLINE void add_dense(Vector x, Vector y, Vector& sum, Vector& n, Vector& xx, Vector& yy) {
  const auto present = hn::Eq(y, y);
  n = hn::Add(n, hn::IfThenElseZero(present, hn::Set(Floats(), 1)));
  if constexpr (is_distance(formula)) {
    const Vector difference = hn::IfThenElseZero(present, hn::Sub(y, x));
    sum = hn::MulAdd(difference, difference, sum);
  } else {
    if constexpr (formula != Formula::dot) y = hn::IfThenElseZero(present, y);
    sum = hn::MulAdd(x, y, sum);
    xx = hn::Add(xx, hn::IfThenElseZero(present, hn::Mul(x, x)));
    yy = hn::MulAdd(y, y, yy);
  }
}

template <std::size_t width>
HWY_INLINE void load_sums(const float* sums, Vector& sum, Vector& n, Vector& xx, Vector& yy) {
  if constexpr (width == 1) sum = hn::LoadU(Floats(), sums);
  if constexpr (width == 2) hn::LoadInterleaved2(Floats(), sums, sum, n);
  if constexpr (width == 4) hn::LoadInterleaved4(Floats(), sums, sum, n, xx, yy);
}

template <std::size_t width>
HWY_INLINE void store_sums(Vector sum, Vector n, Vector xx, Vector yy, float* sums) {
  if constexpr (width == 1) hn::StoreU(sum, Floats(), sums);
  if constexpr (width == 2) hn::StoreInterleaved2(sum, n, Floats(), sums);
  if constexpr (width == 4) hn::StoreInterleaved4(sum, n, xx, yy, Floats(), sums);
}

/// Sums stay in registers: those of two vectors of rows, or of four where they fit.
template <Formula formula, class Column>
HWY_INLINE void add_all_dense(std::span<const Column> columns, const float* values,
                              const Tiles& tiles, std::span<float> sums) {
  constexpr std::size_t width = sum_count(formula);
  constexpr bool takes_four = width < 4 && 4 * hn::MaxLanes(Floats()) <= tile_rows;
  const Floats d;
  const std::size_t lanes = hn::Lanes(d);
  for (std::size_t row = 0; row * width < sums.size(); row += (takes_four ? 4 : 2) * lanes) {
    const float* tile =
        tiles.values + row / tile_rows * tile_rows * tiles.columns + row % tile_rows;
    float* const at = &sums[row * width];
    Vector sum0 = hn::Zero(d), n0 = sum0, xx0 = sum0, yy0 = sum0, sum2 = sum0, n2 = sum0;
    Vector sum1 = hn::Zero(d), n1 = sum1, xx1 = sum1, yy1 = sum1, sum3 = sum1, n3 = sum1;
    load_sums<width>(at, sum0, n0, xx0, yy0);
    load_sums<width>(at + lanes * width, sum1, n1, xx1, yy1);
    if constexpr (takes_four) {
      load_sums<width>(at + 2 * lanes * width, sum2, n2, xx0, yy0);
      load_sums<width>(at + 3 * lanes * width, sum3, n3, xx1, yy1);
    }
    std::size_t i = 0;
    if constexpr (formula == Formula::dot && !takes_four) {
      // Two sums would wait for each other, so every second entry goes to the spare ones.
      for (; i + 2 <= columns.size(); i += 2) {
        const float* y = tile + columns[i] * tile_rows;
        const float* z = tile + columns[i + 1] * tile_rows;
        sum0 = hn::MulAdd(hn::Set(d, values[i]), hn::LoadU(d, y), sum0);
        sum1 = hn::MulAdd(hn::Set(d, values[i]), hn::LoadU(d, y + lanes), sum1);
        sum2 = hn::MulAdd(hn::Set(d, values[i + 1]), hn::LoadU(d, z), sum2);
        sum3 = hn::MulAdd(hn::Set(d, values[i + 1]), hn::LoadU(d, z + lanes), sum3);
      }
      sum0 = hn::Add(sum0, sum2);
      sum1 = hn::Add(sum1, sum3);
    }
    for (; i < columns.size(); ++i) {
      const Vector value = hn::Set(d, values[i]);
      const float* y = tile + columns[i] * tile_rows;
      add_dense<formula>(value, hn::LoadU(d, y), sum0, n0, xx0, yy0);
      add_dense<formula>(value, hn::LoadU(d, y + lanes), sum1, n1, xx1, yy1);
      if constexpr (takes_four) {
        add_dense<formula>(value, hn::LoadU(d, y + 2 * lanes), sum2, n2, xx0, yy0);
        add_dense<formula>(value, hn::LoadU(d, y + 3 * lanes), sum3, n3, xx1, yy1);
      }
    }
    store_sums<width>(sum0, n0, xx0, yy0, at);
    store_sums<width>(sum1, n1, xx1, yy1, at + lanes * width);
    if constexpr (takes_four) {
      store_sums<width>(sum2, n2, xx0, yy0, at + 2 * lanes * width);
      store_sums<width>(sum3, n3, xx1, yy1, at + 3 * lanes * width);
    }
  }
}

/// Whose sums a term goes to. Those of a tile's row lie among the others', and take that row for y.
enum class Target { row, tile };

/// Each sum gains a polynomial in y, whose coefficients differ from lane to lane: (a y + b) y + c,
/// or (b y + c)² for a distance, where expanding the square would cancel digits.
/// It stops at the first row that `admits` turns away.
template <Formula formula, Target target, class Admits>
HWY_INLINE void add_sparse(const SparseTerm& term, float* sums, const Admits& admits) {
  constexpr std::size_t width = sum_count(formula);
  const float x = term.x;
  constexpr bool is_swapped = target == Target::tile;
  constexpr std::size_t spacing = target == Target::tile ? tile_rows : 1;
  const std::array<float, 4> squares{0, 0, is_swapped ? 1 : 0, is_swapped ? 0 : 1};
  const std::array<float, 4> slopes{is_distance(formula) ? 1 : x, 0, 0, 0};
  const std::array<float, 4> constants{is_distance(formula) ? -x : 0, 1, is_swapped ? 0 : x * x,
                                       is_swapped ? x * x : 0};
  const Index* HWY_RESTRICT rows = term.y.indices.data();
  const float* HWY_RESTRICT values = term.y.values.data();
  const std::size_t size = term.y.size();

  const hn::CappedTag<float, width> d;
  for (std::size_t lane = 0; lane < width; lane += hn::Lanes(d)) {
    const auto a = hn::LoadU(d, &squares[lane]);
    const auto b = hn::LoadU(d, &slopes[lane]);
    const auto c = hn::LoadU(d, &constants[lane]);
#pragma GCC unroll 4
    for (std::size_t i = 0; i < size; ++i) {
      const Index row = rows[i];
      if (!admits(row)) break;
      float* at = sums + row * spacing * width + lane;
      const auto y = hn::Set(d, values[i]);
      auto sum = hn::LoadU(d, at);
      if constexpr (is_distance(formula)) {
        const auto difference = hn::MulAdd(b, y, c);
        sum = hn::MulAdd(difference, difference, sum);
      } else {
        if constexpr (width > 1) sum = hn::Add(sum, c);
        sum = hn::MulAdd(width == 4 ? hn::MulAdd(a, y, b) : b, y, sum);
      }
      hn::StoreU(sum, d, at);
    }
  }
}

HWY_INLINE void prefetch_after(std::span<const SparseTerm> terms, std::size_t t) {
  const SparseRow& later = terms[std::min(t + 2, terms.size() - 1)].y;
  hwy::Prefetch(later.indices.data());
  hwy::Prefetch(later.values.data());
}

template <Formula formula>
void add_all_sparse(std::span<const SparseTerm> terms, float* sums) {
  for (std::size_t t = 0; t < terms.size(); ++t) {
    prefetch_after(terms, t);
    add_sparse<formula, Target::row>(terms[t], sums, [](Index /*row*/) { return true; });
  }
}

// Listing each row only once would make every address wait for the sum before it.
template <Formula formula>
void gather_all(std::span<const SparseTerm> terms, float* blank, Index* rows, float* sums) {
  constexpr std::size_t width = sum_count(formula);
  add_all_sparse<formula>(terms, blank);
  for (const SparseTerm& term : terms) {
    rows = std::ranges::copy(term.y.indices, rows).out;
#pragma GCC unroll 4
    for (const std::size_t row : term.y.indices) {
      sums = std::copy_n(blank + row * width, width, sums);
      std::fill_n(blank + row * width, width, 0.0F);
    }
  }
}

template <Formula formula>
void add_all_before(std::span<const SparseTerm> terms, Index own, float* sums) {
  for (std::size_t t = 0; t < terms.size(); ++t) {
    prefetch_after(terms, t);
    add_sparse<formula, Target::tile>(terms[t], sums, [=](Index row) { return row != own; });
  }
}

template <Formula formula>
void add_all_rows(const NarrowRows& rows, const float* tile, std::span<float> sums) {
  constexpr std::size_t width = tile_rows * sum_count(formula);
  for (Index row = 0; row < sums.size() / width; ++row) {
    const std::size_t begin = rows.offsets[row];
    const std::span columns(rows.columns + begin, rows.columns + rows.offsets[row + 1]);
    if (columns.empty()) continue;
    add_all_dense<formula>(columns, rows.values + begin, {tile}, sums.subspan(row * width, width));
  }
}

void add_dense_terms(Formula formula, SparseRow x, const Tiles& tiles, std::span<float> sums) {
  if (x.empty()) return;
  with_constant(formula, [&](auto fixed) {
    add_all_dense<fixed()>(x.indices, x.values.data(), tiles, sums);
  });
}

void add_sparse_terms(Formula formula, std::span<const SparseTerm> terms, std::span<float> sums) {
  with_constant(formula, [&](auto fixed) { add_all_sparse<fixed()>(terms, sums.data()); });
}

void gather_sparse_terms(Formula formula, std::span<const SparseTerm> terms, float* blank,
                         Index* rows, float* sums) {
  with_constant(formula, [&](auto fixed) { gather_all<fixed()>(terms, blank, rows, sums); });
}

void add_rows_to_tile(Formula formula, const NarrowRows& rows, const float* tile,
                      std::span<float> sums) {
  with_constant(formula, [&](auto fixed) { add_all_rows<fixed()>(rows, tile, sums); });
}

void add_terms_to_tile(Formula formula, std::span<const SparseTerm> terms, Index own,
                       std::size_t lane, std::span<float> sums) {
  float* const first = &sums[lane * sum_count(formula)];
  with_constant(formula, [&](auto fixed) { add_all_before<fixed()>(terms, own, first); });
}

/// The scores of one vector of rows, before their support is weighed; and their overlaps `n`.
HWY_INLINE Vector plain_scores(Formula formula, const float* sums, Vector& n) {
  const Floats d;
  const Vector one = hn::Set(d, 1);
  Vector sum = one;
  if (formula == Formula::dot) {
    sum = hn::LoadU(d, sums);
    n = hn::IfThenZeroElse(hn::Eq(sum, hn::Zero(d)), one);
    return sum;
  }
  if (formula == Formula::cosine) {
    Vector xx = one, yy = one;
    hn::LoadInterleaved4(d, sums, sum, n, xx, yy);
    const Vector norms = hn::Sqrt(hn::Mul(xx, yy));
    return hn::IfThenElseZero(hn::Gt(norms, hn::Zero(d)), hn::Div(sum, norms));
  }
  hn::LoadInterleaved2(d, sums, sum, n);
  if (formula == Formula::counted_dot) return sum;
  return hn::Div(one, hn::Add(one, formula == Formula::msd ? hn::Div(sum, n) : hn::Sqrt(sum)));
}

// `support` is a copy, which no score can alias.
HWY_INLINE void score_all(Formula formula, const Support support, std::span<const float> sums,
                          std::span<float> scores) {
  const Floats d;
  const Vector zero = hn::Zero(d);
  const Vector none = hn::Set(d, no_overlap);
  for (std::size_t row = 0; row < scores.size(); row += hn::Lanes(d)) {
    Vector n = zero;
    Vector score = plain_scores(formula, &sums[row * sum_count(formula)], n);
    score = hn::Min(hn::Max(score, hn::Set(d, -support.bound)), hn::Set(d, support.bound));
    if (support.shrinkage > 0)
      score = hn::Mul(score, hn::Div(n, hn::Add(n, hn::Set(d, support.shrinkage))));
    const auto is_scant = hn::Lt(n, hn::Set(d, support.min_overlap));
    score = hn::IfThenElse(is_scant, hn::Set(d, support.scant_score), score);
    hn::StoreU(hn::IfThenElse(hn::Eq(n, zero), none, score), d, &scores[row]);
  }
}

void score_sums(Formula formula, const Support& support, std::span<const float> sums,
                std::span<float> scores) {
  if (formula == Formula::dot) return score_all(Formula::dot, support, sums, scores);
  score_all(formula, support, sums, scores);
}

}  // namespace sparserec::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sparserec::kernels {

HWY_EXPORT(add_dense_terms);
HWY_EXPORT(add_sparse_terms);
HWY_EXPORT(gather_sparse_terms);
HWY_EXPORT(add_rows_to_tile);
HWY_EXPORT(add_terms_to_tile);
HWY_EXPORT(score_sums);

void add_dense_terms(Formula formula, SparseRow x, const Tiles& tiles, std::span<float> sums) {
  HWY_DYNAMIC_DISPATCH(add_dense_terms)(formula, x, tiles, sums);
}

void add_sparse_terms(Formula formula, std::span<const SparseTerm> terms, std::span<float> sums) {
  HWY_DYNAMIC_DISPATCH(add_sparse_terms)(formula, terms, sums);
}

void gather_sparse_terms(Formula formula, std::span<const SparseTerm> terms, float* blank,
                         Index* rows, float* sums) {
  HWY_DYNAMIC_DISPATCH(gather_sparse_terms)(formula, terms, blank, rows, sums);
}

void add_rows_to_tile(Formula formula, const NarrowRows& rows, const float* tile,
                      std::span<float> sums) {
  HWY_DYNAMIC_DISPATCH(add_rows_to_tile)(formula, rows, tile, sums);
}

void add_terms_to_tile(Formula formula, std::span<const SparseTerm> terms, Index own,
                       std::size_t lane, std::span<float> sums) {
  HWY_DYNAMIC_DISPATCH(add_terms_to_tile)(formula, terms, own, lane, sums);
}

void score_sums(Formula formula, const Support& support, std::span<const float> sums,
                std::span<float> scores) {
  HWY_DYNAMIC_DISPATCH(score_sums)(formula, support, sums, scores);
}

}  // namespace sparserec::kernels
#endif
