#include "linalg/csr.hpp"

#include <utility>

namespace sparserec {

std::size_t row_grain(SparseView matrix, std::size_t entries) {
  return std::max<std::size_t>(1, entries * matrix.rows / (matrix.entries() + matrix.rows + 1));
}

// A counting sort. Each stripe of rows counts its own entries in every column, which tells it where
// to write them. The result is the same for any number of stripes.
SparseMatrix transpose(SparseView matrix, const Context& context) {
  const std::size_t affordable = 1 + matrix.entries() / (4 * (matrix.columns + Offset{4096}));
  // Cancellation waits for a stripe, so none is very long.
  const std::size_t wanted =
      std::max<std::size_t>(2 * worker_count(context), matrix.entries() >> 21);
  const std::size_t grain = 1 + matrix.rows / std::min(wanted, affordable);
  std::vector<std::vector<Offset>> next(block_count(matrix.rows, grain));
  parallel_for(context, matrix.rows, grain, [&](Block stripe) {
    std::vector<Offset>& counts = next[stripe.number];
    counts.resize(matrix.columns);
    for (Offset at = matrix.offsets[stripe.begin]; at < matrix.offsets[stripe.end]; ++at) {
      ++counts[matrix.indices[at]];
    }
  });

  SparseMatrix result{matrix.columns, matrix.rows};
  result.offsets.reserve(matrix.columns + Offset{1});
  Offset total = 0;
  for (Index column = 0; column < matrix.columns; ++column) {
    for (std::vector<Offset>& counts : next) total += std::exchange(counts[column], total);
    result.offsets.push_back(total);
  }
  resize_large(result.indices, total, context);
  resize_large(result.values, total, context);

  parallel_for(context, matrix.rows, grain, [&](Block stripe) {
    for (Index row = stripe.begin; row < stripe.end; ++row) {
      for (Offset at = matrix.offsets[row]; at < matrix.offsets[row + 1]; ++at) {
        const Offset to = next[stripe.number][matrix.indices[at]]++;
        result.indices[to] = row;
        result.values[to] = matrix.values[at];
      }
    }
  });
  return result;
}

std::vector<Index> column_sizes(SparseView matrix, const Context& context) {
  return count_by_column(matrix, context, [](Offset /*at*/) { return true; });
}

}  // namespace sparserec
