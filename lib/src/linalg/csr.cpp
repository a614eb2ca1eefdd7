#include "linalg/csr.hpp"

#include <cmath>
#include <utility>

#include "linalg/counting_sort.hpp"

namespace sparserec {

std::size_t row_grain(SparseView matrix, std::size_t entries) {
  return std::max<std::size_t>(1, entries * matrix.rows / (matrix.entries() + matrix.rows + 1));
}

std::vector<Index> even_bounds(std::span<const Offset> offsets, std::size_t parts) {
  std::vector<Index> bounds(parts + 1, offsets.size() - 1);
  for (std::size_t part = 0; part < parts; ++part) {
    bounds[part] =
        std::ranges::lower_bound(offsets, offsets.back() * part / parts) - offsets.begin();
  }
  return bounds;
}

SparseMatrix copy_of(SparseView matrix, const Context& context) {
  return filter_entries(matrix, context, [](Offset /*at*/) { return true; });
}

SparseMatrix transpose(SparseView matrix, const Context& context) {
  return transpose(matrix, consecutive(matrix.rows), context);
}

SparseMatrix transpose(SparseView matrix, std::span<const Index> rows, const Context& context) {
  std::vector<Offset> offsets(rows.size() + 1);
  for (std::size_t r = 0; r < rows.size(); ++r)
    offsets[r + 1] = offsets[r] + matrix.row_size(rows[r]);
  const std::size_t stripes = CountingSort::stripes_for(offsets.back(), matrix.columns, context);
  const std::vector<Index> bounds = even_bounds(offsets, stripes);
  CountingSort sort(stripes, matrix.columns, context, [&](std::size_t s, std::span<Offset> counts) {
    for (Index r = bounds[s]; r < bounds[s + 1]; ++r) {
      for (const Index column : matrix.row(rows[r]).indices) ++counts[column];
    }
  });

  SparseMatrix result{matrix.columns, static_cast<Index>(rows.size()), std::move(sort.offsets),
                      large_vector<Index>(offsets.back(), context),
                      large_vector<float>(offsets.back(), context)};
  parallel_for(context, stripes, 1, [&](Block stripe) {
    const std::span<Offset> next = sort.places[stripe.number];
    for (Index r = bounds[stripe.begin]; r < bounds[stripe.end]; ++r) {
      const SparseRow row = matrix.row(rows[r]);
      for (std::size_t i = 0; i < row.size(); ++i) {
        const Offset to = next[row.indices[i]]++;
        result.indices[to] = r;
        result.values[to] = row.values[i];
      }
    }
  });
  return result;
}

std::vector<SparseMatrix> transpose_in_stripes(SparseView matrix, std::size_t row_bytes,
                                               const Context& context) {
  constexpr std::size_t cached_bytes = 4 << 20;
  // Each stripe costs a pass over the columns.
  const std::size_t affordable = matrix.entries() / (64 * (matrix.columns + Offset{256}));
  const std::size_t count = std::min(affordable, matrix.rows * row_bytes / cached_bytes);
  const std::vector<Index> bounds = even_bounds(matrix.offsets, std::max<std::size_t>(count, 1));
  std::vector<SparseMatrix> stripes;
  for (std::size_t s = 0; s + 1 < bounds.size(); ++s) {
    stripes.push_back(
        transpose(matrix, consecutive(bounds[s + 1] - bounds[s], bounds[s]), context));
  }
  return stripes;
}

SparseMatrix stack_rows(Index rows, Index columns, std::span<const Index> order,
                        const Context& context, FunctionRef<SparseRow(Index)> row_at) {
  std::vector<SparseRow> views(rows);
  parallel_each(context, rows, 64,
                [&](Index p) { views[order.empty() ? p : order[p]] = row_at(p); });
  SparseMatrix matrix{rows, columns, std::vector<Offset>(rows + Offset{1})};
  for (Index r = 0; r < rows; ++r) matrix.offsets[r + 1] = matrix.offsets[r] + views[r].size();
  resize_large(matrix.indices, matrix.offsets.back(), context);
  resize_large(matrix.values, matrix.offsets.back(), context);
  for_each_row(matrix, context, [&](Index r) {
    std::ranges::copy(views[r].indices, matrix.indices.begin() + matrix.offsets[r]);
    std::ranges::copy(views[r].values, matrix.values.begin() + matrix.offsets[r]);
  });
  return matrix;
}

SparseMatrix compute_rows(Index rows, Index columns, std::span<const Index> order,
                          const Context& context, FunctionRef<SparseRow(Index, Block)> compute,
                          std::string_view task) {
  constexpr std::size_t grain = 16;
  std::vector<SparseMatrix> parts(block_count(rows, grain));
  PerWorker<SparseMatrix> drafts(context);
  const auto compute_block = [&](Block block) {
    SparseMatrix& draft = drafts.get(block);
    draft.offsets.resize(1);
    draft.indices.clear();
    draft.values.clear();
    for (Index p = block.begin; p < block.end; ++p)
      append_row(draft, compute(order.empty() ? p : order[p], block));
    parts[block.number] = draft;  // A copy has no spare capacity.
  };
  parallel_for(context, rows, grain, compute_block, task);
  return stack_rows(rows, columns, order, context,
                    [&](Index p) { return parts[p / grain].row(p % grain); });
}

std::vector<Index> column_sizes(SparseView matrix, const Context& context) {
  return count_by_column(matrix, context, [](Offset /*at*/) { return true; });
}

std::vector<Index> row_sizes(SparseView matrix) {
  std::vector<Index> sizes(matrix.rows);
  for (Index row = 0; row < matrix.rows; ++row) sizes[row] = matrix.row_size(row);
  return sizes;
}

double entry_pairs(std::span<const Index> sizes) {
  double pairs = 0;
  for (const double size : sizes) pairs += size * size;
  return pairs;
}

std::vector<float> degree_powers(SparseView matrix, double exponent) {
  std::vector<float> powers(matrix.rows);
  for (Index row = 0; row < matrix.rows; ++row) {
    powers[row] = std::pow(std::max<double>(matrix.row_size(row), 1), exponent);
  }
  return powers;
}

std::vector<float> sum_powers(SparseView matrix, double exponent, double damping) {
  return mapped(consecutive(matrix.rows), [&](Index row) -> float {
    const std::span<const float> values = matrix.row(row).values;
    const double sum = std::reduce(values.begin(), values.end(), 0.0);
    return std::pow(std::max(sum, 1.0) + damping, exponent);
  });
}

}  // namespace sparserec
