#include "linalg/tall.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "base/memory.hpp"
#include "kernels/products.hpp"
#include "linalg/csr.hpp"
#include "linalg/rows.hpp"

namespace sparserec {
namespace {

/// Clearing and summing a stripe's result then costs a few percent of filling it.
constexpr double column_entries_in_stripe = 64;
constexpr std::size_t least_stripes = 32;
constexpr std::size_t most_stripes = 256;

std::size_t stripe_count(double columns, double entries) {
  return std::clamp<double>(entries / (column_entries_in_stripe * (columns + 256)), 1,
                            most_stripes);
}

/// `add_rows(first column, first row, end row, sums)` adds a stripe's part of 16 columns of C.
template <class T, class AddRows>
void sum_over_stripes(SparseView a, MatrixSpan<T> c, const Context& context,
                      const AddRows& add_rows) {
  const std::vector<Index> bounds = even_bounds(a.offsets, stripe_count(a.columns, a.entries()));
  std::vector<BasicMatrix<T>> parts(bounds.size() - 1);
  for (std::size_t first = 0; first < c.columns; first += line_floats) {
    parallel_each(context, parts.size(), 1, [&](std::size_t s) {
      parts[s] = {a.columns, line_floats};
      add_rows(first, bounds[s], bounds[s + 1], parts[s]);
    });
    for_each_row(a.columns, context, [&](std::size_t r) {
      std::array<double, line_floats> sums{};
      for (const BasicMatrix<T>& part : parts) {
        for (std::size_t j = 0; j < line_floats; ++j) sums[j] += part(r, j);
      }
      std::ranges::copy(sums, &c(r, first));
    });
  }
}

}  // namespace

bool is_tall(double columns, double entries) {
  return stripe_count(columns, entries) >= least_stripes;
}

double tall_product_memory(double columns, double entries) {
  return stripe_count(columns, entries) * dense_bytes(columns, 2 * line_floats);
}

template <class T>
void multiply_transposed(SparseView a, MatrixSpan<const T> b, MatrixSpan<T> c,
                         const Context& context) {
  sum_over_stripes(a, c, context, [&](std::size_t first, Index begin, Index end, auto& sums) {
    kernels::add_transposed_product(
        a, begin, b.row_range(begin, end).column_range(first, first + line_floats), sums);
  });
}

template void multiply_transposed(SparseView, MatrixView, MatrixRef, const Context&);
template void multiply_transposed(SparseView, MatrixSpan<const double>, MatrixSpan<double>,
                                  const Context&);

void multiply_by_gram(SparseView a, MatrixView b, MatrixRef c, const Context& context) {
  const std::size_t cached_rows = row_grain(a, 32768);
  sum_over_stripes(a, c, context, [&](std::size_t first, Index begin, Index end, Matrix& sums) {
    Matrix scratch(cached_rows, line_floats);
    for (std::size_t row = begin; row < end; row += cached_rows) {
      const MatrixRef image = scratch.ref().row_range(0, std::min(cached_rows, end - row));
      kernels::multiply(a, row, b.column_range(first, first + line_floats), image);
      kernels::add_transposed_product(a, row, image, sums);
    }
  });
}

}  // namespace sparserec
