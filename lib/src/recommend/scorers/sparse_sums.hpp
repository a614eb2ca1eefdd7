#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "linalg/top_k.hpp"
#include "sparserec/sparse_matrix.hpp"

namespace sparserec {

/// A weighted sum of sparse rows, at a cost that follows their entries and not their width.
class SparseSums {
 public:
  explicit SparseSums(Index columns);
  SparseSums(const SparseSums&) = delete;
  SparseSums& operator=(const SparseSums&) = delete;
  ~SparseSums();

  /// The sums that are not 0 of a table's rows, whose terms may have any sign. It starts and ends
  /// clear, and the result is valid until the next call.
  SparseRow product(SparseRow weights, SparseView table);

  /// Unless product() takes the sums, no term may be negative. There is no branch on whether a
  /// column is new, which is a coin toss.
  void add(float weight, SparseRow row) {
    const std::span<Index> reached = room_in(room_.reached, size_ + row.size() + 1);
    for (std::size_t i = 0; i < row.size(); ++i) {
      const float before = room_.sums[row.indices[i]];
      const float after = room_.sums[row.indices[i]] = before + weight * row.values[i];
      reached[size_] = row.indices[i];
      size_ += static_cast<std::size_t>(before == 0) & static_cast<std::size_t>(after != 0);
    }
  }

  float operator[](Index column) const { return room_.sums[column]; }
  /// The columns whose sums are not 0, in the order that they were reached.
  std::span<const Index> columns() const { return {room_.reached.data(), size_}; }
  /// Their sums. Valid until the next call.
  std::span<const float> values();
  void clear();

 private:
  struct Room {
    std::vector<float> sums;
    std::vector<Index> reached;
    std::vector<float> values;
  };
  /// It outlives its user, all zeros, so that the next one on this thread need not clear its own.
  static Room& spare_room();

  SparseRow take_reached();
  SparseRow take_all(Index columns);

  Room room_;
  std::size_t size_ = 0;
};

}  // namespace sparserec
