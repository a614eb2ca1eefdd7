#pragma once

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "sparserec/sparse_matrix.hpp"

namespace sparserec {

/// A weighted sum of sparse rows, at a cost that follows their entries and not their width.
class SparseSums {
 public:
  explicit SparseSums(Index columns) : sums_(take_zeros(columns)) {}
  SparseSums(const SparseSums&) = delete;
  SparseSums& operator=(const SparseSums&) = delete;
  ~SparseSums() {
    clear();
    spare() = std::move(sums_);
  }

  /// No term may be negative. There is no branch on whether a column is new, which is a coin toss.
  void add(float weight, SparseRow row) {
    if (reached_.size() <= size_ + row.size()) reached_.resize(2 * (size_ + row.size()) + 1);
    for (std::size_t i = 0; i < row.size(); ++i) {
      const float before = sums_[row.indices[i]];
      const float after = sums_[row.indices[i]] = before + weight * row.values[i];
      reached_[size_] = row.indices[i];
      size_ += static_cast<std::size_t>(before == 0) & static_cast<std::size_t>(after != 0);
    }
  }

  float operator[](Index column) const { return sums_[column]; }
  /// The columns whose sums are not 0, in the order that they were reached.
  std::span<const Index> columns() const { return {reached_.data(), size_}; }
  /// Their sums. Valid until the next call.
  std::span<const float> values() {
    values_.resize(size_);
    for (std::size_t i = 0; i < size_; ++i) values_[i] = sums_[reached_[i]];
    return values_;
  }

  void clear() {
    for (const Index column : columns()) sums_[column] = 0;
    size_ = 0;
  }

 private:
  /// Zeros that outlive their user, so that the next one on this thread need not clear its own.
  static std::vector<float>& spare() {
    thread_local std::vector<float> zeros;
    return zeros;
  }
  static std::vector<float> take_zeros(Index columns) {
    std::vector<float> zeros = std::exchange(spare(), {});
    if (zeros.size() < columns) zeros.resize(columns);
    return zeros;
  }

  std::vector<float> sums_;
  std::vector<Index> reached_;
  std::size_t size_ = 0;
  std::vector<float> values_;
};

}  // namespace sparserec
