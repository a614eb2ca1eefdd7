// Rearranging compressed sparse rows.
#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <optional>
#include <vector>

#include "base/parallel.hpp"
#include "base/sparse_structure.hpp"
#include "sparserec/sparse_matrix.hpp"

namespace sparserec {

/// Rows in a block that holds about `entries` entries: a grain for loops over a matrix's rows.
std::size_t row_grain(SparseView matrix, std::size_t entries = 16384);

SparseMatrix transpose(SparseView matrix, const Context& context);

/// The number of entries in each column.
std::vector<Index> column_sizes(SparseView matrix);

/// Where `column` stands among a row's entries.
inline std::optional<std::size_t> find_entry(SparseRow row, Index column) {
  const auto found = std::ranges::lower_bound(row.indices, column);
  if (found == row.indices.end() || *found != column) return std::nullopt;
  return found - row.indices.begin();
}

/// Calls `visit(row, position)` for each entry, in parallel over the rows.
template <class Visit>
void for_each_entry(SparseView matrix, const Context& context, const Visit& visit) {
  parallel_for(context, matrix.rows, row_grain(matrix), [&](Block block) {
    for (Index row = block.begin; row < block.end; ++row) {
      for (Offset at = matrix.offsets[row]; at < matrix.offsets[row + 1]; ++at) visit(row, at);
    }
  });
}

/// `map(row, column, value)` of each entry: values for SparseView::with_values.
template <class Map>
std::vector<float> map_values(SparseView matrix, const Context& context, const Map& map) {
  std::vector<float> values(matrix.entries());
  for_each_entry(matrix, context, [&](Index row, Offset at) {
    values[at] = static_cast<float>(map(row, matrix.indices[at], matrix.values[at]));
  });
  return values;
}

/// The entries for which `keep(position)` holds.
template <class Keep>
SparseMatrix filter_entries(SparseView matrix, const Context& context, const Keep& keep) {
  SparseMatrix kept{matrix.rows, matrix.columns, std::vector<Offset>(matrix.rows + Offset{1})};
  for_each_entry(matrix, context,
                 [&](Index row, Offset at) { kept.offsets[row + 1] += keep(at) ? 1 : 0; });
  std::partial_sum(kept.offsets.begin(), kept.offsets.end(), kept.offsets.begin());
  kept.indices.resize(kept.offsets.back());
  kept.values.resize(kept.offsets.back());
  std::vector<Offset> next = kept.offsets;
  for_each_entry(matrix, context, [&](Index row, Offset at) {
    if (!keep(at)) return;
    kept.indices[next[row]] = matrix.indices[at];
    kept.values[next[row]++] = matrix.values[at];
  });
  return kept;
}

}  // namespace sparserec
