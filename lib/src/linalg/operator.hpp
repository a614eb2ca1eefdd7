// Matrices known only by their products with blocks of vectors.
#pragma once

#include <cstddef>
#include <vector>

#include "base/matrix.hpp"
#include "sparserec/context.hpp"
#include "sparserec/sparse_matrix.hpp"

namespace sparserec {

enum class Transpose { no, yes };

class LinearOperator {
 public:
  virtual ~LinearOperator() = default;

  virtual std::size_t rows() const = 0;
  virtual std::size_t columns() const = 0;

  /// Y = A X, or Aᵀ X. The SVD iterates in single precision and refines in double, so an operator
  /// offers both, usually through one template.
  virtual void apply(Transpose side, MatrixView x, MatrixRef y, const Context& context) const = 0;
  virtual void apply(Transpose side, MatrixSpan<const double> x, MatrixSpan<double> y,
                     const Context& context) const = 0;
};

/// Borrows a sparse matrix.
class SparseOperator final : public LinearOperator {
 public:
  /// Makes and keeps the transpose.
  SparseOperator(SparseView matrix, const Context& context);
  /// Borrows the transpose too.
  SparseOperator(SparseView matrix, SparseView transposed)
      : matrix_(matrix), stripes_{transposed} {}
  SparseOperator(const SparseOperator&) = delete;
  SparseOperator& operator=(const SparseOperator&) = delete;

  std::size_t rows() const override { return matrix_.rows; }
  std::size_t columns() const override { return matrix_.columns; }
  void apply(Transpose side, MatrixView x, MatrixRef y, const Context& context) const override;
  void apply(Transpose side, MatrixSpan<const double> x, MatrixSpan<double> y,
             const Context& context) const override;

 private:
  template <class T>
  void product(Transpose side, MatrixSpan<const T> x, MatrixSpan<T> y,
               const Context& context) const;

  SparseView matrix_;
  std::vector<SparseMatrix> storage_;
  std::vector<SparseView> stripes_;  // Aᵀ = [S₁ S₂ …]
};

/// A + L Rᵀ, never formed. It borrows all three.
class PlusLowRank final : public LinearOperator {
 public:
  PlusLowRank(const LinearOperator& base, MatrixView left, MatrixView right)
      : base_(base), left_(left), right_(right) {}

  std::size_t rows() const override { return base_.rows(); }
  std::size_t columns() const override { return base_.columns(); }
  void apply(Transpose side, MatrixView x, MatrixRef y, const Context& context) const override;
  void apply(Transpose side, MatrixSpan<const double> x, MatrixSpan<double> y,
             const Context& context) const override;

 private:
  const LinearOperator& base_;
  MatrixView left_;
  MatrixView right_;
};

}  // namespace sparserec
