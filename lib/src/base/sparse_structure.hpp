#pragma once

#include "sparserec/context.hpp"
#include "sparserec/sparse_matrix.hpp"

namespace sparserec {

/// Throws `ErrorCode::bad_data` unless the arrays are laid out as SparseView describes.
void validate_structure(SparseView matrix, const Context& context);

}  // namespace sparserec
