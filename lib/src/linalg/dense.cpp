#include "linalg/dense.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>

#include "base/fail.hpp"

namespace sparserec {
namespace {

// Eigen stores by columns, so our lower triangle is its upper one.
using Square = Eigen::Map<Eigen::MatrixXd>;

Square square(std::span<double> matrix, std::size_t n) {
  return {matrix.data(), static_cast<Eigen::Index>(n), static_cast<Eigen::Index>(n)};
}

}  // namespace

void invert_positive_definite(std::span<double> matrix, std::size_t n) {
  Square given = square(matrix, n);
  const Eigen::LLT<Eigen::MatrixXd, Eigen::Upper> factor(given);
  if (factor.info() != Eigen::Success || !factor.matrixLLT().diagonal().allFinite()) {
    fail(ErrorCode::numerical,
         "a system of {} equations is not positive definite; raise the regularisation", n);
  }
  Eigen::MatrixXd inverse = Eigen::MatrixXd::Identity(given.rows(), given.rows());
  factor.solveInPlace(inverse);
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
