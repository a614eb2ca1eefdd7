// Small dense problems in double, on one thread. A matrix is n × n, by rows, without padding, and
// symmetric: only its lower triangle is read.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace sparserec {

/// Replaces `matrix` with its inverse. Throws ErrorCode::numerical unless it is positive definite.
void invert_positive_definite(std::span<double> matrix, std::size_t n);

/// Returns the eigenvalues, largest first, and replaces row i of `matrix` with eigenvector i.
std::vector<double> symmetric_eigen(std::span<double> matrix, std::size_t n);

}  // namespace sparserec
