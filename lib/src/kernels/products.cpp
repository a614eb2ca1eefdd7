// A dense product keeps a tile of C in registers while it runs down a panel of B, which stays in
// the first cache, and along a stripe of A, which stays in the second (Goto and van de Geijn 2008).
#include "kernels/products.hpp"

#include <algorithm>
#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/products.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sparserec::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
constexpr std::size_t lanes = hn::MaxLanes(hn::ScalableTag<T>());

/// AVX-512 has 32 registers, and the others are taken to have 16.
constexpr bool has_many_registers = lanes<float> == line_floats;
constexpr std::size_t widest_tile = has_many_registers ? 4 : 2;

constexpr std::size_t stripe_rows = 192;
constexpr std::size_t panel_depth = has_many_registers ? 128 : 192;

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

/// A `RowStep` other than 0 is A's own, which is then 16 wide: a block of a Krylov basis, or its
/// transpose. Those come from memory in one stream, and need only one pointer.
template <std::size_t Rows, std::size_t Vectors, std::size_t RowStep, class T>
HWY_INLINE void multiply_tile(const PanelProduct<T>& product, std::size_t first_row) {
  const hn::ScalableTag<T> d;
  hn::Vec<decltype(d)> sums[Rows * Vectors];
#pragma GCC unroll 24
  for (std::size_t i = 0; i < Rows * Vectors; ++i) sums[i] = hn::Zero(d);

  Strided<T> a = product.a.from(first_row, 0);
  if constexpr (RowStep > 0) a = {a.data, RowStep, line_floats / RowStep};
  for (std::size_t k = 0; k < product.depth; ++k) {
    if constexpr (RowStep > 0) hwy::Prefetch(a.data + (k + 48) * line_floats);
#pragma GCC unroll 24
    for (std::size_t i = 0; i < Rows * Vectors; ++i) {
      const auto b = hn::LoadU(d, product.panel + (k * Vectors + i % Vectors) * lanes<T>);
      sums[i] = hn::MulAdd(hn::Set(d, *a.from(i / Vectors, k).data), b, sums[i]);
    }
  }

  const MatrixSpan<T> c = product.c;
  const Update update = product.update;
#pragma GCC unroll 24
  for (std::size_t i = 0; i < Rows * Vectors; ++i) {
    store(sums[i], update, &c(first_row + i / Vectors, i % Vectors * lanes<T>));
  }
}

/// The sums take three quarters of the registers, beside B's vectors and one of A.
template <std::size_t Vectors, std::size_t RowStep, class T>
HWY_NOINLINE void multiply_rows(const PanelProduct<T>& product) {
  constexpr std::size_t tall = Vectors == widest_tile ? 6 : RowStep > 0 ? 16 / Vectors : 8;
  const std::size_t rows = product.c.rows;
  std::size_t row = 0;
  for (; row + tall <= rows; row += tall) multiply_tile<tall, Vectors, RowStep>(product, row);
  for (; row + 4 <= rows; row += 4) multiply_tile<4, Vectors, RowStep>(product, row);
  for (; row < rows; ++row) multiply_tile<1, Vectors, RowStep>(product, row);
}

template <std::size_t Vectors, class T>
void multiply_panel(const PanelProduct<T>& product) {
  if constexpr (Vectors * lanes<T> > line_floats) {
    if (product.c.columns < Vectors * lanes<T>) return multiply_panel<Vectors / 2>(product);
  } else if constexpr (Vectors * lanes<T> == line_floats) {
    if (product.a.row_step * product.a.column_step == line_floats) {
      return product.a.row_step == 1 ? multiply_rows<Vectors, 1>(product)
                                     : multiply_rows<Vectors, line_floats>(product);
    }
  }
  multiply_rows<Vectors, 0>(product);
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
  constexpr std::size_t widest = widest_tile * lanes<T>;
  HWY_ALIGN T panel[panel_depth * widest];
  for (std::size_t row = 0; row < c.rows; row += stripe_rows) {
    for (std::size_t k = 0; k < depth; k += panel_depth) {
      const std::size_t steps = std::min(panel_depth, depth - k);
      for (std::size_t column = 0, width = 0; column < padded(c.columns); column += width) {
        width = std::min(widest, std::bit_floor(padded(c.columns) - column));
        const std::size_t present = c.columns - std::min(column, c.columns);
        multiply_panel<widest_tile, T>(
            {a.from(row, k),
             pack(b.from(k, column), steps, width, present, panel),
             steps,
             {&c(row, column), std::min(stripe_rows, c.rows - row), width, c.stride},
             k > 0 && update == Update::assign ? Update::add : update});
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
      const SparseRow entries = a.row(first_row + row);
      // As a constant, the commonest stride saves a multiplication for each entry.
      if (Vectors * lanes<T> == line_floats && b.stride == line_floats) {
        combine_rows<Vectors>(entries, b.data, line_floats, &c(row, column), update);
      } else {
        combine_rows<Vectors>(entries, b.data + column, b.stride, &c(row, column), update);
      }
    }
  }
  if constexpr (Vectors * lanes<T> > line_floats) {
    multiply_sparse<Vectors / 2>(a, first_row, b, c, column, update);
  }
}

template <class T>
void scatter_rows(SparseView a, Index first_row, MatrixSpan<const T> b, T* c) {
  const hn::ScalableTag<T> d;
  constexpr std::size_t vectors = line_floats / lanes<T>;
  for (std::size_t row = 0; row < b.rows; ++row) {
    hn::Vec<decltype(d)> own[vectors];
    for (std::size_t i = 0; i < vectors; ++i) own[i] = hn::LoadU(d, &b(row, i * lanes<T>));
    const SparseRow entries = a.row(first_row + row);
    const std::size_t size = entries.size();
#pragma GCC unroll 4
    for (std::size_t at = 0; at < size; ++at) {
      T* const to = c + entries.indices[at] * line_floats;
      const auto value = hn::Set(d, entries.values[at]);
      for (std::size_t i = 0; i < vectors; ++i)
        hn::Store(hn::MulAdd(value, own[i], hn::Load(d, to + i * lanes<T>)), d, to + i * lanes<T>);
    }
  }
}

void scatter_floats(SparseView a, Index first_row, MatrixView b, float* c) {
  scatter_rows(a, first_row, b, c);
}

void scatter_doubles(SparseView a, Index first_row, MatrixSpan<const double> b, double* c) {
  scatter_rows(a, first_row, b, c);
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
HWY_EXPORT(scatter_floats);
HWY_EXPORT(scatter_doubles);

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

void add_transposed_product(SparseView a, Index first_row, MatrixView b, Matrix& c) {
  HWY_DYNAMIC_DISPATCH(scatter_floats)(a, first_row, b, c.ref().data);
}

void add_transposed_product(SparseView a, Index first_row, MatrixSpan<const double> b,
                            BasicMatrix<double>& c) {
  HWY_DYNAMIC_DISPATCH(scatter_doubles)(a, first_row, b, c.ref().data);
}

}  // namespace sparserec::kernels
#endif
