#pragma once

#include "sparserec/sparse_matrix.hpp"

namespace sparserec {

/// Throws `ErrorCode::bad_data` unless the arrays are laid out as SparseView describes.
void validate_structure(SparseView matrix);

}  // namespace sparserec
