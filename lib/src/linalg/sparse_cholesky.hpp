// The Cholesky factorisation P A Pᵀ = L Lᵀ of a sparse positive definite matrix, by CHOLMOD.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "sparserec/context.hpp"
#include "sparserec/sparse_matrix.hpp"

namespace sparserec {

class SparseCholesky {
 public:
  /// The factorisation runs on one thread and cannot be cancelled. This is about a minute of it.
  static constexpr double default_max_flops = 1e11;

  /// A has the entries of `pattern` (whose own values are not read) with `values`. Those above the
  /// diagonal are ignored. Throws `out_of_memory` if L would not fit, `unsupported` if it would
  /// take more than `max_flops` or the build has no CHOLMOD, and `numerical` unless A is positive
  /// definite.
  SparseCholesky(SparseView pattern, std::span<const double> values, const Context& context,
                 double max_flops = default_max_flops);
  ~SparseCholesky();

  /// Replaces b with A⁻¹ b.
  void solve(std::span<double> right_side) const;

  /// Lᵀ. Each row starts with its diagonal entry.
  SparseMatrix upper_factor() const;
  /// Row i of P A Pᵀ is row permutation()[i] of A.
  std::vector<Index> permutation() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace sparserec
