// A dense product keeps a tile of C in registers while it runs down a panel of B, which stays in
// the first cache, and along a stripe of A, which stays in the second (Goto and van de Geijn 2008).
#include "kernels/products.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/products.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sparserec::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
constexpr std::size_t lanes = hn::MaxLanes(hn::ScalableTag<T>());

constexpr std::size_t stripe_rows = 192;
constexpr std::size_t panel_depth = 192;

/// A matrix or its transpose.
template <class T>
struct Strided {
  const T* data;
  std::size_t row_step;
  std::size_t column_step;

  Strided from(std::size_t row, std::size_t column) const {
    return {data + row * row_step + column * column_step, row_step, column_step};
  }
};

/// One stripe of A times one packed panel of B.
template <class T>
struct PanelProduct {
  Strided<T> a;
  const T* panel;
  std::size_t depth;
  MatrixSpan<T> c;
  Update update;
};

template <class T>
HWY_INLINE void store(hn::Vec<hn::ScalableTag<T>> product, Update update, T* to) {
  const hn::ScalableTag<T> d;
  const auto sign = hn::Set(d, update == Update::subtract ? -1 : 1);
  hn::StoreU(update == Update::assign ? product : hn::MulAdd(sign, product, hn::LoadU(d, to)), d,
             to);
}

template <std::size_t Rows, std::size_t Vectors, class T>
HWY_INLINE void multiply_tile(const PanelProduct<T>& product, std::size_t first_row) {
  const hn::ScalableTag<T> d;
  hn::Vec<decltype(d)> sums[Rows * Vectors];
#pragma GCC unroll 16
  for (std::size_t i = 0; i < Rows * Vectors; ++i) sums[i] = hn::Zero(d);

  const Strided<T> a = product.a.from(first_row, 0);
  for (std::size_t k = 0; k < product.depth; ++k) {
#pragma GCC unroll 16
    for (std::size_t i = 0; i < Rows * Vectors; ++i) {
      const auto b = hn::LoadU(d, product.panel + (k * Vectors + i % Vectors) * lanes<T>);
      sums[i] = hn::MulAdd(hn::Set(d, *a.from(i / Vectors, k).data), b, sums[i]);
    }
  }

  const MatrixSpan<T> c = product.c;
  const Update update = product.update;
#pragma GCC unroll 16
  for (std::size_t i = 0; i < Rows * Vectors; ++i) {
    store(sums[i], update, &c(first_row + i / Vectors, i % Vectors * lanes<T>));
  }
}

/// Twelve sums, two vectors of B and one of A fit the sixteen registers of AVX2.
template <std::size_t Vectors, class T>
HWY_NOINLINE void multiply_panel(const PanelProduct<T>& product) {
  constexpr std::size_t tall = 12 / Vectors;
  const std::size_t rows = product.c.rows;
  std::size_t row = 0;
  for (; row + tall <= rows; row += tall) multiply_tile<tall, Vectors>(product, row);
  for (; row + 4 <= rows; row += 4) multiply_tile<4, Vectors>(product, row);
  for (; row < rows; ++row) multiply_tile<1, Vectors>(product, row);
}

/// B's first `depth` rows and `width` columns, end to end. Only `columns` of a transpose exist.
template <class T>
const T* pack(Strided<T> b, std::size_t depth, std::size_t width, std::size_t columns, T* panel) {
  const hn::ScalableTag<T> d;
  if (b.column_step == 1) {
    if (b.row_step == width) return b.data;
    for (std::size_t k = 0; k < depth; ++k) {
      for (std::size_t j = 0; j < width; j += lanes<T>) {
        hn::Store(hn::LoadU(d, b.from(k, j).data), d, panel + k * width + j);
      }
    }
    return panel;
  }
  for (std::size_t j = 0; j < width; ++j) {
    for (std::size_t k = 0; k < depth; ++k) {
      panel[k * width + j] = j < columns ? *b.from(k, j).data : 0;
    }
  }
  return panel;
}

template <class T>
void multiply_dense(Strided<T> a, Strided<T> b, std::size_t depth, MatrixSpan<T> c, Update update) {
  if (depth == 0 && update == Update::assign) {
    for (std::size_t row = 0; row < c.rows; ++row) std::ranges::fill(c.row(row), 0);
  }
  HWY_ALIGN T panel[panel_depth * 2 * lanes<T>];
  for (std::size_t row = 0; row < c.rows; row += stripe_rows) {
    for (std::size_t k = 0; k < depth; k += panel_depth) {
      const std::size_t steps = std::min(panel_depth, depth - k);
      for (std::size_t column = 0; column < padded(c.columns); column += 2 * lanes<T>) {
        const std::size_t width = std::min(2 * lanes<T>, padded(c.columns) - column);
        const std::size_t present = c.columns - std::min(column, c.columns);
        const PanelProduct<T> product{
            a.from(row, k),
            pack(b.from(k, column), steps, width, present, panel),
            steps,
            {&c(row, column), std::min(stripe_rows, c.rows - row), width, c.stride},
            k > 0 && update == Update::assign ? Update::add : update};
        if constexpr (lanes<T> == line_floats) {
          if (width == lanes<T>) {
            multiply_panel<1>(product);
            continue;
          }
        }
        multiply_panel<2>(product);
      }
    }
  }
}

/// `Vectors` vectors of one row of C. Narrow rows take several entries at a time, each into sums of
/// its own, so that no addition waits for the one before.
template <std::size_t Vectors, class T>
HWY_INLINE void combine_rows(SparseRow a, const T* b, std::size_t stride, T* c, Update update) {
  constexpr std::size_t ways = std::min<std::size_t>(4, 8 / Vectors);
  const hn::ScalableTag<T> d;
  hn::Vec<decltype(d)> sums[ways * Vectors];
#pragma GCC unroll 8
  for (std::size_t i = 0; i < ways * Vectors; ++i) sums[i] = hn::Zero(d);

  std::size_t at = 0;
  for (; at + ways <= a.size(); at += ways) {
#pragma GCC unroll 8
    for (std::size_t i = 0; i < ways * Vectors; ++i) {
      const T* from = b + a.indices[at + i / Vectors] * stride + i % Vectors * lanes<T>;
      sums[i] = hn::MulAdd(hn::Set(d, a.values[at + i / Vectors]), hn::LoadU(d, from), sums[i]);
    }
  }
  for (; at < a.size(); ++at) {
#pragma GCC unroll 8
    for (std::size_t i = 0; i < Vectors; ++i) {
      const T* from = b + a.indices[at] * stride + i * lanes<T>;
      sums[i] = hn::MulAdd(hn::Set(d, a.values[at]), hn::LoadU(d, from), sums[i]);
    }
  }
#pragma GCC unroll 8
  for (std::size_t i = Vectors; i < ways * Vectors; ++i) {
    sums[i % Vectors] = hn::Add(sums[i % Vectors], sums[i]);
  }
#pragma GCC unroll 8
  for (std::size_t i = 0; i < Vectors; ++i) store(sums[i], update, c + i * lanes<T>);
}

/// The columns from `column` on, in the widest pieces that fit.
template <std::size_t Vectors, class T>
void multiply_sparse(SparseView a, Index first_row, MatrixSpan<const T> b, MatrixSpan<T> c,
                     std::size_t column, Update update) {
  for (; column + Vectors * lanes<T> <= padded(c.columns); column += Vectors * lanes<T>) {
    for (std::size_t row = 0; row < c.rows; ++row) {
      combine_rows<Vectors>(a.row(first_row + row), b.data + column, b.stride, &c(row, column),
                            update);
    }
  }
  if constexpr (Vectors * lanes<T> > line_floats) {
    multiply_sparse<Vectors / 2>(a, first_row, b, c, column, update);
  }
}

void dense_floats(MatrixView a, bool transpose_a, MatrixView b, bool transpose_b, MatrixRef c,
                  Update update) {
  multiply_dense<float>({a.data, transpose_a ? 1 : a.stride, transpose_a ? a.stride : 1},
                        {b.data, transpose_b ? 1 : b.stride, transpose_b ? b.stride : 1},
                        transpose_a ? a.rows : a.columns, c, update);
}

void dense_doubles(MatrixSpan<const double> a, bool transpose_a, MatrixSpan<const double> b,
                   MatrixSpan<double> c, Update update) {
  multiply_dense<double>({a.data, transpose_a ? 1 : a.stride, transpose_a ? a.stride : 1},
                         {b.data, b.stride, 1}, b.rows, c, update);
}

void sparse_floats(SparseView a, Index first_row, MatrixView b, MatrixRef c, Update update) {
  multiply_sparse<8>(a, first_row, b, c, 0, update);
}

void sparse_doubles(SparseView a, Index first_row, MatrixSpan<const double> b, MatrixSpan<double> c,
                    Update update) {
  multiply_sparse<8>(a, first_row, b, c, 0, update);
}

}  // namespace sparserec::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sparserec::kernels {

HWY_EXPORT(dense_floats);
HWY_EXPORT(dense_doubles);
HWY_EXPORT(sparse_floats);
HWY_EXPORT(sparse_doubles);

void multiply(MatrixView a, MatrixView b, MatrixRef c, Update update) {
  HWY_DYNAMIC_DISPATCH(dense_floats)(a, false, b, false, c, update);
}

void multiply(MatrixSpan<const double> a, MatrixSpan<const double> b, MatrixSpan<double> c,
              Update update) {
  HWY_DYNAMIC_DISPATCH(dense_doubles)(a, false, b, c, update);
}

void multiply_transposed(MatrixView a, MatrixView b, MatrixRef c, Update update) {
  HWY_DYNAMIC_DISPATCH(dense_floats)(a, true, b, false, c, update);
}

void multiply_transposed(MatrixSpan<const double> a, MatrixSpan<const double> b,
                         MatrixSpan<double> c, Update update) {
  HWY_DYNAMIC_DISPATCH(dense_doubles)(a, true, b, c, update);
}

void multiply_by_transposed(MatrixView a, MatrixView b, MatrixRef c, Update update) {
  HWY_DYNAMIC_DISPATCH(dense_floats)(a, false, b, true, c, update);
}

void multiply(SparseView a, Index first_row, MatrixView b, MatrixRef c, Update update) {
  HWY_DYNAMIC_DISPATCH(sparse_floats)(a, first_row, b, c, update);
}

void multiply(SparseView a, Index first_row, MatrixSpan<const double> b, MatrixSpan<double> c,
              Update update) {
  HWY_DYNAMIC_DISPATCH(sparse_doubles)(a, first_row, b, c, update);
}

}  // namespace sparserec::kernels
#endif
