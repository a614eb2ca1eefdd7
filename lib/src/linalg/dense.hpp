// Small dense problems in double, on one thread. A matrix is n × n, by rows, without padding, and
// symmetric: only its lower triangle is read.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace sparserec {

/// Replaces `right_side` with the solution, and overwrites `matrix`. Throws ErrorCode::numerical
/// unless the matrix is positive definite.
void solve_positive_definite(std::span<double> matrix, std::span<double> right_side);

/// Replaces `matrix` with its inverse. Throws as above.
void invert_positive_definite(std::span<double> matrix, std::size_t n);

/// Returns the eigenvalues, largest first, and replaces row i of `matrix` with eigenvector i.
std::vector<double> symmetric_eigen(std::span<double> matrix, std::size_t n);

}  // namespace sparserec
