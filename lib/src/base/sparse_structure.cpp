#include "base/sparse_structure.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "base/parallel.hpp"

namespace sparserec {

void validate_structure(SparseView matrix, const Context& context) {
  if (matrix.offsets.size() != matrix.rows + Offset{1} || matrix.offsets.front() != 0 ||
      matrix.offsets.back() != matrix.entries() || !std::ranges::is_sorted(matrix.offsets)) {
    fail(ErrorCode::bad_data,
         "a CSR matrix needs rows + 1 offsets that rise from 0 to its {} entries",
         matrix.entries());
  }
  if (matrix.values.size() != matrix.entries()) {
    fail(ErrorCode::bad_data, "a CSR matrix has {} values for {} column indices",
         matrix.values.size(), matrix.entries());
  }
  parallel_for(context, matrix.rows, 4096, [&](Block block) {
    for (Index row = block.begin; row < block.end; ++row) {
      const std::span<const Index> columns = matrix.row(row).indices;
      // No early exit, so that the comparisons vectorise.
      unsigned misplaced = !columns.empty() && columns.back() >= matrix.columns;
      for (std::size_t i = 1; i < columns.size(); ++i) misplaced |= columns[i - 1] >= columns[i];
      if (misplaced != 0) {
        fail(ErrorCode::bad_data, "row {} of a CSR matrix: columns must rise strictly, below {}",
             row, matrix.columns);
      }
    }
  });
}

}  // namespace sparserec
