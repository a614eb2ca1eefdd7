#include "linalg/dense.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>

#include "base/fail.hpp"

namespace sparserec {
namespace {

// Eigen stores by columns, so our lower triangle is its upper one.
using Square = Eigen::Map<Eigen::MatrixXd>;
using Cholesky = Eigen::LLT<Eigen::MatrixXd, Eigen::Upper>;

Square square(std::span<double> matrix, std::size_t n) {
  return {matrix.data(), static_cast<Eigen::Index>(n), static_cast<Eigen::Index>(n)};
}

Cholesky factorize(const Square& matrix) {
  Cholesky factor(matrix);
  if (factor.info() != Eigen::Success || !factor.matrixLLT().diagonal().allFinite()) {
    fail(ErrorCode::numerical,
         "a system of {} equations is not positive definite; raise the regularisation",
         matrix.rows());
  }
  return factor;
}

}  // namespace

void solve_positive_definite(std::span<double> matrix, std::span<double> right_side) {
  // A copy, since the order of Eigen's sums follows the alignment of its operands.
  Eigen::Map<Eigen::VectorXd> given(right_side.data(), std::ssize(right_side));
  const Eigen::VectorXd solution = factorize(square(matrix, right_side.size())).solve(given);
  given = solution;
}

void invert_positive_definite(std::span<double> matrix, std::size_t n) {
  Square given = square(matrix, n);
  Eigen::MatrixXd inverse = Eigen::MatrixXd::Identity(given.rows(), given.rows());
  factorize(given).solveInPlace(inverse);
  given = inverse;
}

std::vector<double> symmetric_eigen(std::span<double> matrix, std::size_t n) {
  if (n == 0) return {};
  Square given = square(matrix, n);
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(Eigen::MatrixXd(given.transpose()));
  if (solver.info() != Eigen::Success) {
    fail(ErrorCode::numerical, "the eigenvalues of a {0} × {0} matrix did not converge", n);
  }
  given = solver.eigenvectors().rowwise().reverse();
  const Eigen::VectorXd values = solver.eigenvalues().reverse();
  return {values.begin(), values.end()};
}

}  // namespace sparserec
