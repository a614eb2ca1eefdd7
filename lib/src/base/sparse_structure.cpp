#include "base/sparse_structure.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "base/loops.hpp"

namespace sparserec {

void validate_structure(SparseView matrix, const Context& context, RowOrder order) {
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
  parallel_each(context, matrix.rows, 4096, [&](Index row) {
    const std::span<const Index> columns = matrix.row(row).indices;
    if (columns.empty()) return;
    if (order == RowOrder::ascending && !ascends(columns)) {
      fail(ErrorCode::bad_data, "row {} of a CSR matrix: columns must rise strictly", row);
    }
    if ((order == RowOrder::ascending ? columns.back() : std::ranges::max(columns)) >=
        matrix.columns) {
      fail(ErrorCode::bad_data, "row {} of a CSR matrix: columns must be below {}", row,
           matrix.columns);
    }
  });
}

}  // namespace sparserec
