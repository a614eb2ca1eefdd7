// The band matrix that block Lanczos makes of an operator, and its eigenpairs by Spectra.
#pragma once

#include <cstddef>
#include <vector>

#include "sparserec/context.hpp"

namespace sparserec {

/// The leading columns of a symmetric band matrix. T is their square part; the last `width` columns
/// reach below it, and couple it to the rest.
class SymmetricBand {
 public:
  explicit SymmetricBand(std::size_t width) : width_(width) {}

  std::size_t width() const { return width_; }
  std::size_t size() const { return values_.size() / (width_ + 1); }
  void add_columns(std::size_t count) { values_.resize(values_.size() + count * (width_ + 1)); }

  /// For column ≤ row ≤ column + width. A column's entries are adjacent.
  double& operator()(std::size_t row, std::size_t column) { return values_[column * width_ + row]; }
  const double& operator()(std::size_t row, std::size_t column) const {
    return values_[column * width_ + row];
  }

  double trace() const;
  /// Gershgorin's bound on the eigenvalues. It is not finite if an entry is not.
  double bound() const;
  /// How many eigenvalues of T exceed `value`.
  std::size_t count_above(double value) const;

 private:
  std::size_t width_;
  std::vector<double> values_;
};

/// An eigenpair of T.
struct RitzPair {
  double value = 0;
  double residual = 0;  ///< The norm of what the coupling makes of the vector.
  std::vector<double> vector;
};

struct PairRange {
  std::size_t first = 0;  ///< Counted from the largest value, which is 0.
  std::size_t last = 0;   ///< Not included.
  double floor = 0;       ///< Positive. Values up to it are left out.
  double accuracy = 0;    ///< Of the vectors.
};

/// The pairs in `range`, largest first, and any that follow them at no further cost.
std::vector<RitzPair> ritz_pairs(const SymmetricBand& band, const PairRange& range,
                                 const Context& context);

}  // namespace sparserec
