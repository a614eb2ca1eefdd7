// Matrices known only by their products with blocks of vectors.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "linalg/csr.hpp"
#include "linalg/products.hpp"
#include "linalg/tall.hpp"

namespace sparserec {

enum class Transpose { no, yes };

constexpr Transpose opposite(Transpose side) {
  return side == Transpose::no ? Transpose::yes : Transpose::no;
}

class LinearOperator {
 public:
  virtual ~LinearOperator() = default;

  virtual std::size_t rows() const = 0;
  virtual std::size_t columns() const = 0;

  /// Y = A X, or Aᵀ X. The SVD iterates in single precision and refines in double, so an operator
  /// offers both.
  virtual void apply(Transpose side, MatrixView x, MatrixRef y, const Context& context) const = 0;
  virtual void apply(Transpose side, MatrixSpan<const double> x, MatrixSpan<double> y,
                     const Context& context) const = 0;
  /// Z = AᵀA X, or A Aᵀ X. `image` is scratch space, which a caller keeps between calls.
  virtual void apply_gram(Transpose side, MatrixView x, Matrix& image, MatrixRef z,
                          const Context& context) const {
    apply_twice(side, x, image, z, context);
  }
  void apply_gram(Transpose side, MatrixSpan<const double> x, BasicMatrix<double>& image,
                  MatrixSpan<double> z, const Context& context) const {
    apply_twice(side, x, image, z, context);
  }
  /// y = A x, or Aᵀ x. Unless overridden, it costs as much as a block of 16.
  virtual void apply_to_vector(Transpose side, std::span<const double> x, std::span<double> y,
                               const Context& context) const;
  /// About how many multiplications a product takes for each vector.
  virtual double entries() const { return 1.0 * rows() * columns(); }

 protected:
  template <class T>
  void apply_twice(Transpose side, MatrixSpan<const T> x, BasicMatrix<T>& image, MatrixSpan<T> z,
                   const Context& context) const {
    if (image.columns() != x.columns)
      image = {side == Transpose::no ? rows() : columns(), x.columns, context};
    apply(side, x, image, context);
    apply(opposite(side), image, z, context);
  }
};

/// An operator whose template `Derived::product` serves both precisions.
template <class Derived>
class OperatorOf : public LinearOperator {
 public:
  void apply(Transpose side, MatrixView x, MatrixRef y, const Context& context) const final {
    static_cast<const Derived*>(this)->product(side, x, y, context);
  }
  void apply(Transpose side, MatrixSpan<const double> x, MatrixSpan<double> y,
             const Context& context) const final {
    static_cast<const Derived*>(this)->product(side, x, y, context);
  }

 private:
  OperatorOf() = default;
  friend Derived;
};

/// Borrows a sparse matrix.
class SparseOperator final : public OperatorOf<SparseOperator> {
 public:
  /// Makes and keeps the transpose, unless the matrix is_tall.
  SparseOperator(SparseView matrix, const Context& context);
  /// Borrows the transpose too.
  SparseOperator(SparseView matrix, SparseView transposed)
      : matrix_(matrix), stripes_{transposed} {}
  SparseOperator(const SparseOperator&) = delete;
  SparseOperator& operator=(const SparseOperator&) = delete;

  /// What it holds beside the matrix.
  static double memory(double columns, double entries);

  std::size_t rows() const override { return matrix_.rows; }
  std::size_t columns() const override { return matrix_.columns; }
  double entries() const override { return matrix_.entries(); }
  using LinearOperator::apply_gram;
  void apply_gram(Transpose side, MatrixView x, Matrix& image, MatrixRef z,
                  const Context& context) const override;
  void apply_to_vector(Transpose side, std::span<const double> x, std::span<double> y,
                       const Context& context) const override;

  template <class T>
  void product(Transpose side, MatrixSpan<const T> x, MatrixSpan<T> y,
               const Context& context) const {
    if (side == Transpose::no) return multiply(matrix_, x, y, context);
    if (stripes_.empty()) return multiply_transposed(matrix_, x, y, context);
    std::size_t first = 0;
    Update update = Update::assign;
    for (const SparseView stripe : stripes_) {
      multiply(stripe, x.row_range(first, first + stripe.columns), y, context, update);
      first += stripe.columns;
      update = Update::add;
    }
  }

 private:
  SparseView matrix_;
  std::vector<SparseMatrix> storage_;
  std::vector<SparseView> stripes_;  // Aᵀ = [S₁ S₂ …], or none.
};

/// A + L Rᵀ, never formed. It borrows all three.
class PlusLowRank final : public OperatorOf<PlusLowRank> {
 public:
  PlusLowRank(const LinearOperator& base, MatrixView left, MatrixView right)
      : base_(base), left_(left), right_(right) {}

  std::size_t rows() const override { return base_.rows(); }
  std::size_t columns() const override { return base_.columns(); }
  double entries() const override {
    return base_.entries() + 1.0 * right_.columns * (rows() + columns());
  }
  void apply_to_vector(Transpose side, std::span<const double> x, std::span<double> y,
                       const Context& context) const override;

  /// Y = A X + L (Rᵀ X), or Aᵀ X + R (Lᵀ X).
  template <class T>
  void product(Transpose side, MatrixSpan<const T> x, MatrixSpan<T> y,
               const Context& context) const {
    base_.apply(side, x, y, context);
    BasicMatrix<T> weights(right_.columns, x.columns);
    multiply_transposed(in_precision<T>(side == Transpose::no ? right_ : left_), x, weights,
                        context);
    multiply(in_precision<T>(side == Transpose::no ? left_ : right_), weights, y, context,
             Update::add);
  }

 private:
  template <class T>
  static auto in_precision(MatrixView factor) {
    if constexpr (std::is_same_v<T, float>) {
      return factor;
    } else {
      return converted<T>(factor);
    }
  }

  const LinearOperator& base_;
  MatrixView left_;
  MatrixView right_;
};

}  // namespace sparserec
