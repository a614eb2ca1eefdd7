// The few directions that a sparse matrix's rows mostly lie along.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "linalg/truncated_svd.hpp"
#include "sparserec/sparse_matrix.hpp"

namespace sparserec {

/// For each column, the first column of its component. A row connects the columns of its entries.
/// The rows that other processes hold count too.
std::vector<Index> column_components(SparseView matrix, const Context& context);

/// Keeps decompositions, so that one serves every smaller rank. An answer depends on the matrix,
/// the rank, the solver and the width alone, never on what was asked before.
class SvdMemo {
 public:
  /// Until the next call, a smaller rank is cut from a decomposition of this one, if that fits.
  void set_width(std::size_t rank) { width_ = rank; }
  /// V and the singular values.
  SvdFactors leading(SparseView matrix, std::size_t rank, SvdSolver solver, const Context& context);
  std::size_t decompositions() const { return decompositions_; }

 private:
  std::size_t width_ = 0;
  std::map<std::uint64_t, SvdFactors> kept_;  // By a hash of the matrix, width and solver.
  double bytes_ = 0;
  std::size_t decompositions_ = 0;
};

/// The Σ and V of a truncated SVD. V has exact zeros where it would be arbitrary or mere rounding:
/// in the vectors past the matrix's rank, and in the components that no vector lies in. A memo
/// serves a request for a rank, at the default tolerance. The context holds the matrix.
SvdFactors row_space(SparseView matrix, const SvdRequest& request, const Context& context,
                     SvdMemo* memo = nullptr);

/// About the most bytes that truncated_svd holds for a sparse matrix, with its transpose
/// and the result. Every model that decomposes takes its estimate from here.
double svd_memory(double rows, double columns, double entries, double rank);

}  // namespace sparserec
