// Rearranging compressed sparse rows.
#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <optional>
#include <vector>

#include "base/large_vector.hpp"
#include "base/loops.hpp"
#include "base/sparse_structure.hpp"
#include "sparserec/sparse_matrix.hpp"

namespace sparserec {

/// Rows in a block that holds about `entries` entries: a grain for loops over a matrix's rows.
std::size_t row_grain(SparseView matrix, std::size_t entries = 16384);

/// The bounds of `parts` ranges of rows with about equally many entries.
std::vector<Index> even_bounds(std::span<const Offset> offsets, std::size_t parts);

SparseMatrix copy_of(SparseView matrix, const Context& context);
SparseMatrix transpose(SparseView matrix, const Context& context);
/// Of the matrix that has only these rows, in this order.
SparseMatrix transpose(SparseView matrix, std::span<const Index> rows, const Context& context);

/// Aᵀ = [S₁ S₂ …], from stripes of A's rows. Work on Aᵀ reads `row_bytes` for each entry, at random
/// among A's rows, and a stripe's share of those bytes stays in cache.
std::vector<SparseMatrix> transpose_in_stripes(SparseView matrix, std::size_t row_bytes,
                                               const Context& context);

/// Adds the entries, and the offset of their end.
inline void append_row(SparseMatrix& matrix, SparseRow row) {
  matrix.indices.insert(matrix.indices.end(), row.indices.begin(), row.indices.end());
  matrix.values.insert(matrix.values.end(), row.values.begin(), row.values.end());
  matrix.offsets.push_back(matrix.entries());
}

/// The matrix whose row order[p] is `row_at(p)`. With no order, it is row p.
SparseMatrix stack_rows(Index rows, Index columns, std::span<const Index> order,
                        const Context& context, FunctionRef<SparseRow(Index)> row_at);
/// The same, where the rows take work, which is done in that order. What `compute(row, block)`
/// returns need last only until that thread's next call.
SparseMatrix compute_rows(Index rows, Index columns, std::span<const Index> order,
                          const Context& context, FunctionRef<SparseRow(Index, Block)> compute,
                          std::string_view task = {});

/// For each column, the number of entries for which `counts(position)` holds.
template <class Counts>
std::vector<Index> count_by_column(SparseView matrix, const Context& context,
                                   const Counts& counts) {
  const std::size_t grain = std::max<std::size_t>(1 + matrix.entries() / worker_count(context),
                                                  8 * (matrix.columns + std::size_t{4096}));
  std::vector<std::vector<Index>> stripes(block_count(matrix.entries(), grain));
  parallel_for(context, matrix.entries(), grain, [&](Block block) {
    std::vector<Index>& own = stripes[block.number];
    own.resize(matrix.columns);
    for (Offset at = block.begin; at < block.end; ++at)
      own[matrix.indices[at]] += counts(at) ? 1 : 0;
  });
  std::vector<Index> total(matrix.columns);
  for (const std::vector<Index>& own : stripes) {
    std::ranges::transform(own, total, total.begin(), std::plus());
  }
  return total;
}

/// The number of entries in each column.
std::vector<Index> column_sizes(SparseView matrix, const Context& context);
std::vector<Index> row_sizes(SparseView matrix);
/// Σ n²: the ordered pairs of entries that share a row (or column). Divided by the entries, it is
/// the size of the row that an average entry stands in.
double entry_pairs(std::span<const Index> sizes);
/// n^exponent for each row of n entries. An empty one counts as 1.
std::vector<float> degree_powers(SparseView matrix, double exponent);
/// (n + damping)^exponent, where n is the sum of the row's values, or 1 if that is more.
std::vector<float> sum_powers(SparseView matrix, double exponent, double damping = 0);

/// Where `column` stands among a row's entries.
inline std::optional<std::size_t> find_entry(SparseRow row, Index column) {
  const auto found = std::ranges::lower_bound(row.indices, column);
  if (found == row.indices.end() || *found != column) return std::nullopt;
  return found - row.indices.begin();
}

inline void prefetch(SparseRow row) {
  for (std::size_t i = 0; i < row.size(); i += alignment / sizeof(Index)) {
    __builtin_prefetch(&row.indices[i]);
    __builtin_prefetch(&row.values[i]);
  }
}

/// Calls `visit(row)` for each row, in parallel.
template <class Visit>
void for_each_row(SparseView matrix, const Context& context, const Visit& visit) {
  parallel_each(context, matrix.rows, row_grain(matrix), visit);
}

/// Calls `visit(row, position)` for each entry, in parallel over the rows.
template <class Visit>
void for_each_entry(SparseView matrix, const Context& context, const Visit& visit) {
  for_each_row(matrix, context, [&](Index row) {
    for (Offset at = matrix.offsets[row]; at < matrix.offsets[row + 1]; ++at) visit(row, at);
  });
}

/// The same in parallel over the columns, so that sums by column need no lock, and are taken in the
/// order of the rows at any thread count.
template <class Visit>
void for_each_entry_by_column(SparseView matrix, const Context& context, const Visit& visit) {
  const std::size_t ranges = std::clamp<std::size_t>(matrix.entries() / (4.0 * matrix.rows + 1e5),
                                                     1, worker_count(context));
  parallel_for(context, matrix.columns, 1 + matrix.columns / ranges, [&](Block columns) {
    for (Index row = 0; row < matrix.rows; ++row) {
      const std::span<const Index> own = matrix.row(row).indices;
      Offset at =
          matrix.offsets[row] + (std::ranges::lower_bound(own, columns.begin) - own.begin());
      for (; at < matrix.offsets[row + 1] && matrix.indices[at] < columns.end; ++at) visit(row, at);
    }
  });
}

/// `map(row, column, value)` of each entry: values for SparseView::with_values.
template <class Map>
std::vector<float> map_values(SparseView matrix, const Context& context, const Map& map) {
  std::vector<float> values = large_vector<float>(matrix.entries(), context);
  for_each_entry(matrix, context, [&](Index row, Offset at) {
    values[at] = static_cast<float>(map(row, matrix.indices[at], matrix.values[at]));
  });
  return values;
}

/// The entries for which `keep(position)` holds.
template <class Keep>
SparseMatrix filter_entries(SparseView matrix, const Context& context, const Keep& keep) {
  SparseMatrix kept{matrix.rows, matrix.columns, std::vector<Offset>(matrix.rows + Offset{1})};
  for_each_row(matrix, context, [&](Index row) {
    Offset size = 0;
    for (Offset at = matrix.offsets[row]; at < matrix.offsets[row + 1]; ++at)
      size += keep(at) ? 1 : 0;
    kept.offsets[row + 1] = size;
  });
  std::partial_sum(kept.offsets.begin(), kept.offsets.end(), kept.offsets.begin());
  resize_large(kept.indices, kept.offsets.back(), context);
  resize_large(kept.values, kept.offsets.back(), context);
  parallel_for(context, matrix.rows, row_grain(matrix), [&](Block rows) {
    // No branch on `keep`, which may be a coin toss: an unwanted entry is written over.
    Offset at = matrix.offsets[rows.begin];
    for (Offset to = kept.offsets[rows.begin]; to < kept.offsets[rows.end]; ++at) {
      kept.indices[to] = matrix.indices[at];
      kept.values[to] = matrix.values[at];
      to += keep(at) ? 1 : 0;
    }
  });
  return kept;
}

}  // namespace sparserec
