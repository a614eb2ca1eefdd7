#pragma once

#include "sparserec/context.hpp"
#include "sparserec/sparse_matrix.hpp"

namespace sparserec {

/// Strictly. There is no early exit, so that the comparisons vectorise.
inline bool ascends(std::span<const Index> columns) {
  unsigned misplaced = 0;
  for (std::size_t i = 1; i < columns.size(); ++i) misplaced |= columns[i - 1] >= columns[i];
  return misplaced == 0;
}

enum class RowOrder { ascending, any };

/// Throws `ErrorCode::bad_data` unless the arrays are laid out as SparseView describes.
void validate_structure(SparseView matrix, const Context& context,
                        RowOrder order = RowOrder::ascending);

}  // namespace sparserec
