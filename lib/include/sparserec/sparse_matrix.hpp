#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#pragma GCC visibility push(default)
namespace sparserec {

using Index = std::uint32_t;   ///< A row or a column.
using Offset = std::uint64_t;  ///< A position among all the entries of a matrix.

/// Stands for a user or an item that is unknown, and for an empty place in a list.
inline constexpr Index no_index = ~Index{0};

/// One row's entries, in ascending order of column.
struct SparseRow {
  std::span<const Index> indices;
  std::span<const float> values;

  std::size_t size() const { return indices.size(); }
  bool empty() const { return indices.empty(); }
};

/// Compressed sparse rows that someone else owns. Row r has the entries from offsets[r] up to
/// offsets[r + 1], in strictly ascending order of column. A stored 0 is an entry like any other.
struct SparseView {
  Index rows = 0;
  Index columns = 0;
  std::span<const Offset> offsets;
  std::span<const Index> indices;
  std::span<const float> values;

  Offset entries() const { return indices.size(); }
  std::size_t row_size(Index r) const { return offsets[r + 1] - offsets[r]; }
  SparseRow row(Index r) const {
    return {indices.subspan(offsets[r], row_size(r)), values.subspan(offsets[r], row_size(r))};
  }
  /// The same pattern with other values.
  SparseView with_values(std::span<const float> others) const {
    return {rows, columns, offsets, indices, others};
  }
};

/// Compressed sparse rows with their own storage, laid out as SparseView describes.
struct SparseMatrix {
  Index rows = 0;
  Index columns = 0;
  std::vector<Offset> offsets{0};
  std::vector<Index> indices;
  std::vector<float> values;

  SparseView view() const { return {rows, columns, offsets, indices, values}; }
  operator SparseView() const { return view(); }
  Offset entries() const { return indices.size(); }
  SparseRow row(Index r) const { return view().row(r); }
};

}  // namespace sparserec
#pragma GCC visibility pop
