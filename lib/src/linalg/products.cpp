#include "linalg/products.hpp"

#include <algorithm>
#include <array>

#include "base/all_reduce.hpp"
#include "base/parallel.hpp"
#include "linalg/csr.hpp"

namespace sparserec {
namespace {

/// A multiple of the height of every tile in the kernels.
constexpr std::size_t dense_grain = 192;
constexpr std::size_t vector_grain = 2048;

template <class T>
void sparse_product(SparseView a, MatrixSpan<const T> b, MatrixSpan<T> c, const Context& context,
                    Update update) {
  parallel_for(context, a.rows, row_grain(a), [&](Block block) {
    kernels::multiply(a, block.begin, b, c.row_range(block.begin, block.end), update);
  });
}

template <class T>
void dense_product(MatrixSpan<const T> a, MatrixSpan<const T> b, MatrixSpan<T> c,
                   const Context& context, Update update) {
  parallel_for(context, a.rows, dense_grain, [&](Block block) {
    kernels::multiply(a.row_range(block.begin, block.end), b, c.row_range(block.begin, block.end),
                      update);
  });
}

// A task is a stripe of A's and B's rows and a band of C's. A small C leaves room for many stripes,
// and a large one has many bands.
template <class T>
void transposed_product(MatrixSpan<const T> a, MatrixSpan<const T> b, MatrixSpan<T> c,
                        const Context& context) {
  constexpr std::size_t partial_values = std::size_t{1} << 22;
  const std::size_t affordable = partial_values / (c.rows * padded(c.columns) + 1);
  const std::size_t grain =
      std::max(2 * dense_grain, block_count(a.rows, std::clamp<std::size_t>(affordable, 1, 256)));
  const std::size_t stripes = block_count(a.rows, grain);
  const std::size_t bands = block_count(c.rows, dense_grain);

  BasicMatrix<T> parts(stripes * c.rows, c.columns);
  parallel_for(context, stripes * bands, 1, [&](Block task) {
    const std::size_t stripe = task.number / bands;
    const std::size_t begin = stripe * grain;
    const std::size_t rows = std::min(grain, a.rows - begin);
    const std::size_t first = task.number % bands * dense_grain;
    const std::size_t count = std::min(dense_grain, c.rows - first);
    const std::size_t to = stripe * c.rows + first;
    kernels::multiply_transposed(MatrixSpan<const T>{&a(begin, first), rows, count, a.stride},
                                 b.row_range(begin, begin + rows),
                                 parts.ref().row_range(to, to + count));
  });
  parallel_for(context, c.rows, line_floats, [&](Block block) {
    std::vector<double> sums;
    for (std::size_t row = block.begin; row < block.end; ++row) {
      sums.assign(c.columns, 0);
      for (std::size_t stripe = 0; stripe < stripes; ++stripe) {
        for (std::size_t j = 0; j < c.columns; ++j) sums[j] += parts(stripe * c.rows + row, j);
      }
      std::ranges::copy(sums, c.row(row).begin());
    }
  });
}

}  // namespace

void multiply(SparseView a, MatrixView b, MatrixRef c, const Context& context, Update update) {
  sparse_product(a, b, c, context, update);
}

void multiply(SparseView a, MatrixSpan<const double> b, MatrixSpan<double> c,
              const Context& context, Update update) {
  sparse_product(a, b, c, context, update);
}

void multiply(MatrixView a, MatrixView b, MatrixRef c, const Context& context, Update update) {
  dense_product(a, b, c, context, update);
}

void multiply(MatrixSpan<const double> a, MatrixSpan<const double> b, MatrixSpan<double> c,
              const Context& context, Update update) {
  dense_product(a, b, c, context, update);
}

void multiply_by_transposed(MatrixView a, MatrixView b, MatrixRef c, const Context& context,
                            Update update) {
  parallel_for(context, a.rows, dense_grain, [&](Block block) {
    kernels::multiply_by_transposed(a.row_range(block.begin, block.end), b,
                                    c.row_range(block.begin, block.end), update);
  });
}

void multiply_transposed(MatrixView a, MatrixView b, MatrixRef c, const Context& context) {
  transposed_product(a, b, c, context);
}

void multiply_transposed(MatrixSpan<const double> a, MatrixSpan<const double> b,
                         MatrixSpan<double> c, const Context& context) {
  transposed_product(a, b, c, context);
}

void add_product(SparseView a, std::span<const double> x, std::span<double> y,
                 const Context& context) {
  parallel_for(context, a.rows, row_grain(a), [&](Block block) {
    for (std::size_t r = block.begin; r < block.end; ++r) {
      const SparseRow row = a.row(r);
      // Four sums, so that no addition waits for the one before.
      std::array<double, 4> sums{};
      std::size_t at = 0;
      for (; at + 4 <= row.size(); at += 4) {
        for (std::size_t i = 0; i < 4; ++i) sums[i] += row.values[at + i] * x[row.indices[at + i]];
      }
      for (; at < row.size(); ++at) sums[0] += row.values[at] * x[row.indices[at]];
      y[r] += (sums[0] + sums[1]) + (sums[2] + sums[3]);
    }
  });
}

void add_product(MatrixView a, std::span<const double> x, std::span<double> y,
                 const Context& context) {
  parallel_for(context, a.rows, vector_grain, [&](Block block) {
    for (std::size_t r = block.begin; r < block.end; ++r) {
      double sum = y[r];
      for (std::size_t c = 0; c < a.columns; ++c) sum += a(r, c) * x[c];
      y[r] = sum;
    }
  });
}

std::vector<double> multiply_transposed(MatrixView a, std::span<const double> x,
                                        const Context& context) {
  BasicMatrix<double> parts(block_count(a.rows, vector_grain), a.columns);
  parallel_for(context, a.rows, vector_grain, [&](Block block) {
    const std::span<double> part = parts.row(block.number);
    for (std::size_t r = block.begin; r < block.end; ++r) {
      for (std::size_t c = 0; c < a.columns; ++c) part[c] += a(r, c) * x[r];
    }
  });
  std::vector<double> sums(a.columns);
  for (std::size_t p = 0; p < parts.rows(); ++p) {
    for (std::size_t c = 0; c < a.columns; ++c) sums[c] += parts(p, c);
  }
  return sums;
}

Matrix gram(MatrixView a, const Context& context) {
  Matrix result(a.columns, a.columns);
  multiply_transposed(a, a, result, context);
  return result;
}

template <class T>
void complete_sums(BasicMatrix<T>& sums, const Context& context) {
  if (!is_distributed(context)) return;
  BasicMatrix<double> exact = converted<double>(sums.view());
  all_reduce(context, {exact.ref().data, exact.rows() * padded(exact.columns())});
  copy_rows(exact.view(), sums.ref());
}

template void complete_sums(BasicMatrix<float>&, const Context&);
template void complete_sums(BasicMatrix<double>&, const Context&);

}  // namespace sparserec
