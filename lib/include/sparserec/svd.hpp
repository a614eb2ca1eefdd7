#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "sparserec/context.hpp"
#include "sparserec/sparse_matrix.hpp"

#pragma GCC visibility push(default)
namespace sparserec {

/// Both solvers meet the same guarantees.
enum class SvdSolver {
  automatic,  ///< The faster for the shape and rank, and the other if that one does not converge.
  block,      ///< Block Lanczos, 16 vectors at a time.
  spectra,    ///< Spectra's restarted Lanczos, one vector at a time, with deflation.
};

/// Give either `rank` or `energy`.
struct SvdOptions {
  /// From 1 to the smaller side of the matrix.
  std::optional<std::size_t> rank;
  /// Keeps the fewest values that hold this share of the sum of squares: above 0, at most 1.
  std::optional<double> energy;
  /// Subtracts from each column its mean over all rows, as principal component analysis does.
  bool center = false;
  /// The relative error allowed in each singular value, from 1e-10 to 0.01.
  double tolerance = 1e-6;
  SvdSolver solver = SvdSolver::automatic;
};

/// A − means ≈ U Σ Vᵀ. U and V have orthonormal columns, and in each column of V the entry of
/// largest size is positive.
struct Svd {
  std::vector<double> singular_values;  ///< Largest first.
  std::vector<float> u;                 ///< rows × rank, by rows.
  std::vector<float> v;                 ///< columns × rank, by rows.
  std::vector<double> means;            ///< Of the columns; empty unless centred.
  /// Element i is the share of the sum of squares that the first i + 1 values hold.
  std::vector<double> energy_curve;
  SvdSolver solver = SvdSolver::block;  ///< The one that gave this result.

  std::size_t rank() const { return singular_values.size(); }
};

/// The largest singular values of a matrix, with their vectors. A missing entry counts as 0.
Svd truncated_svd(SparseView matrix, const SvdOptions& options, const Context& context = {});

}  // namespace sparserec
#pragma GCC visibility pop
