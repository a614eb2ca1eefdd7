// The sweep operator (Goodnight 1979), by blocks. Sweeping block K, with C = A_·K and D = A_KK⁻¹,
//
//   A_IJ ← A_IJ − C_I D C_Jᵀ      A_IK ← C_I D      A_KK ← −D
//
// keeps A symmetric, so only its lower triangle is updated. Sweeping every block leaves −A⁻¹.
#include "linalg/inverse.hpp"

#include <algorithm>
#include <vector>

#include "base/parallel.hpp"
#include "linalg/dense.hpp"
#include "linalg/products.hpp"

namespace sparserec {
namespace {

/// A multiple of 16, and of the height of the kernels' tiles.
constexpr std::size_t block_size = 144;

template <class Value>
MatrixSpan<Value> part(MatrixSpan<Value> a, Block rows, Block columns) {
  return {&a(rows.begin, columns.begin), rows.size(), columns.size(), a.stride};
}

void copy_transposed(MatrixView from, MatrixRef to) {
  for (std::size_t first = 0; first < to.columns; first += line_floats / 2) {
    const std::size_t last = std::min(first + line_floats / 2, to.columns);
    for (std::size_t r = 0; r < to.rows; ++r) {
      for (std::size_t c = first; c < last; ++c) to(r, c) = from(c, r);
    }
  }
}

template <class From, class To>
void copy(MatrixSpan<From> from, MatrixSpan<To> to, double factor = 1) {
  for (std::size_t r = 0; r < to.rows; ++r) {
    for (std::size_t c = 0; c < to.columns; ++c) to(r, c) = static_cast<To>(factor * from(r, c));
  }
}

BasicMatrix<double> inverse_of(MatrixView pivot) {
  const std::size_t n = pivot.rows;
  std::vector<double> values(n * n);
  const MatrixSpan<double> unpadded{values.data(), n, n, n};
  copy(pivot, unpadded);
  invert_positive_definite(values, n);
  return converted<double>(unpadded);
}

class Sweeper {
 public:
  Sweeper(MatrixRef a, const Context& context)
      : a_(a), context_(context), scaled_(a.rows, block_size) {
    for (std::size_t i = 0; i < a.rows; i += block_size)
      across_.emplace_back(block_size, block_size);
  }

  void sweep(Block pivot) {
    const BasicMatrix<double> inverse = inverse_of(part(a_, pivot, pivot));
    copy(inverse.view(), part(a_, pivot, pivot), -1);
    parallel_for(context_, a_.rows, block_size, [&](Block rows) {
      if (rows.number != pivot.number) scale(rows, pivot, inverse);
    });
    // The longest rows of blocks go first, so that the threads end together.
    parallel_for(context_, across_.size(), 1, [&](Block task) {
      const Block rows = block(across_.size() - 1 - task.number);
      if (rows.number != pivot.number) update(rows, pivot);
    });
  }

  Block block(std::size_t number) const {
    return {number * block_size, std::min((number + 1) * block_size, a_.rows), number};
  }

 private:
  MatrixRef scaled(Block rows, Block pivot) { return part(scaled_.ref(), rows, {0, pivot.size()}); }
  MatrixRef across(Block rows, Block pivot) {
    return part(across_[rows.number].ref(), {0, pivot.size()}, {0, rows.size()});
  }

  /// C_I D is taken in double: its terms cancel as much as the pivot is ill-conditioned.
  void scale(Block rows, Block pivot, MatrixSpan<const double> inverse) {
    const MatrixRef own = scaled(rows, pivot);
    const bool is_below = rows.number > pivot.number;
    if (is_below) {
      copy(part(a_, rows, pivot), own);
    } else {
      copy_transposed(part(a_, pivot, rows), own);
    }
    copy_transposed(own, across(rows, pivot));
    BasicMatrix<double> product(own.rows, own.columns);
    kernels::multiply(converted<double>(own), inverse, product);
    copy(product.view(), own);
    if (is_below) {
      copy(own, part(a_, rows, pivot));
    } else {
      copy_transposed(own, part(a_, pivot, rows));
    }
  }

  void update(Block rows, Block pivot) {
    for (std::size_t number = 0; number <= rows.number; ++number) {
      if (number == pivot.number) continue;
      kernels::multiply(scaled(rows, pivot), across(block(number), pivot),
                        part(a_, rows, block(number)), Update::subtract);
    }
  }

  MatrixRef a_;
  const Context& context_;
  Matrix scaled_;               ///< C D
  std::vector<Matrix> across_;  ///< C_Jᵀ, for each J.
};

}  // namespace

void invert_in_place(MatrixRef matrix, const Context& context) {
  Sweeper sweeper(matrix, context);
  const std::size_t blocks = block_count(matrix.rows, block_size);
  for (std::size_t number = 0; number < blocks; ++number) {
    checkpoint(context, {"inverting a matrix", number, blocks});
    sweeper.sweep(sweeper.block(number));
  }
  parallel_for(context, matrix.rows, block_size, [&](Block rows) {
    for (std::size_t number = 0; number < rows.number; ++number) {
      const MatrixRef lower = part(matrix, rows, sweeper.block(number));
      copy(lower, lower, -1);
      copy_transposed(lower, part(matrix, sweeper.block(number), rows));
    }
    copy(part(matrix, rows, rows), part(matrix, rows, rows), -1);
  });
}

}  // namespace sparserec
