// Work on tall dense matrices, a row at a time and in parallel.
#pragma once

#include <cstddef>

#include "base/loops.hpp"
#include "base/matrix.hpp"
#include "kernels/vector.hpp"

namespace sparserec {

inline constexpr std::size_t rows_in_a_block = 512;

template <class Visit>
void for_each_row(std::size_t rows, const Context& context, const Visit& visit) {
  if (rows == 1) return visit(0);
  parallel_each(context, rows, rows_in_a_block, visit);
}

template <class Term>
double sum_over_rows(std::size_t rows, const Context& context, const Term& term) {
  if (rows == 1) return term(0);
  return parallel_sum<double>(context, rows, rows_in_a_block, [&](Block block) {
    double sum = 0;
    for (std::size_t row = block.begin; row < block.end; ++row) sum += term(row);
    return sum;
  });
}

/// Σ A_ij B_ij
inline double inner_product(MatrixView a, MatrixView b, const Context& context) {
  return sum_over_rows(a.rows, context,
                       [&](std::size_t r) { return kernels::dot(a.row(r), b.row(r)); });
}

/// Y += a X
inline void add_scaled(float a, MatrixView x, MatrixRef y, const Context& context) {
  for_each_row(y.rows, context, [&](std::size_t r) { kernels::add_scaled(a, x.row(r), y.row(r)); });
}

}  // namespace sparserec
