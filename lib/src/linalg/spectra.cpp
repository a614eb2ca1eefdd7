#include "linalg/spectra.hpp"

#include <Spectra/SymEigsSolver.h>

#include <Eigen/Core>
#include <stdexcept>

#include "sparserec/error.hpp"

namespace sparserec {
namespace {

struct SpectraOperator {
  using Scalar = double;

  Eigen::Index rows() const { return static_cast<Eigen::Index>(size); }
  Eigen::Index cols() const { return rows(); }
  void perform_op(const double* x, double* y) const { product({x, size}, {y, size}); }

  SymmetricProduct product;
  std::size_t size;
};

Eigen::MatrixXd converged_columns(SpectraOperator matrix, const double* start,
                                  const EigenSearch& search) {
  using Spectra::SortRule;
  Spectra::SymEigsSolver<SpectraOperator> solver(matrix, static_cast<Eigen::Index>(search.count),
                                                 static_cast<Eigen::Index>(search.basis));
  try {
    solver.init(start);
    solver.compute(search.by_size ? SortRule::LargestMagn : SortRule::LargestAlge,
                   static_cast<Eigen::Index>(search.max_restarts), search.accuracy);
  } catch (const Error&) {
    throw;  // The product's own, such as a cancellation.
  } catch (const std::runtime_error&) {
    return {};  // Its QR iteration failed.
  }
  return solver.eigenvectors();
}

}  // namespace

std::vector<std::vector<double>> spectra_eigenvectors(SymmetricProduct product,
                                                      std::span<const double> start,
                                                      const EigenSearch& search) {
  const Eigen::MatrixXd columns = converged_columns({product, start.size()}, start.data(), search);
  std::vector<std::vector<double>> vectors;
  vectors.reserve(columns.cols());
  for (Eigen::Index i = 0; i < columns.cols(); ++i) {
    vectors.emplace_back(&columns(0, i), &columns(0, i) + columns.rows());
  }
  return vectors;
}

}  // namespace sparserec
