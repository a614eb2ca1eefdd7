#include "linalg/subspace.hpp"

#include <xxhash.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/cluster.hpp"
#include "base/memory.hpp"
#include "kernels/vector.hpp"

namespace sparserec {

std::vector<Index> column_components(SparseView matrix) { return column_components(matrix, {}); }

// Union–find with path halving. A column's parent never comes after it.
std::vector<Index> column_components(SparseView matrix, const Context& context) {
  std::vector<Index> parents(matrix.columns);
  std::iota(parents.begin(), parents.end(), 0);
  const auto root = [&](Index column) {
    while (parents[column] != column) column = parents[column] = parents[parents[column]];
    return column;
  };
  const auto connect = [&](Index a, Index b) {
    const auto [first, second] = std::minmax({root(a), root(b)});
    parents[second] = first;
  };
  for (Index row = 0; row < matrix.rows; ++row) {
    const std::span<const Index> columns = matrix.row(row).indices;
    for (const Index column : columns) connect(columns.front(), column);
  }
  visit_other_processes(context, std::vector(parents), [&](const std::vector<Index>& theirs) {
    for (Index column = 0; column < matrix.columns; ++column) connect(column, theirs[column]);
  });
  for (Index& parent : parents) parent = parents[parent];
  return parents;
}

SvdFactors SvdMemo::leading(SparseView matrix, std::size_t rank, const Context& context) {
  const double room = memory_limit(context) / 4;
  const bool fits = svd_memory(matrix.rows, matrix.columns, matrix.entries(), width_) <= room;
  const std::size_t width = fits ? std::max(rank, width_) : rank;
  std::uint64_t key = width;
  for (const auto bytes : {std::as_bytes(matrix.offsets), std::as_bytes(matrix.indices),
                           std::as_bytes(matrix.values)}) {
    key = XXH3_64bits_withSeed(bytes.data(), bytes.size(), key);
  }
  if (!kept_.contains(key)) {
    if (bytes_ > room / 4) {
      kept_.clear();
      bytes_ = 0;
    }
    SvdFactors factors = truncated_svd(SparseOperator(matrix, context), {.rank = width}, context);
    factors.left = {};
    bytes_ += 1.0 * sizeof(float) * matrix.columns * padded(factors.values.size());
    ++decompositions_;
    kept_.emplace(key, std::move(factors));
  }

  const SvdFactors& whole = kept_.at(key);
  rank = std::min(rank, whole.values.size());
  SvdFactors part{.values = {whole.values.begin(), whole.values.begin() + rank},
                  .right = Matrix(matrix.columns, rank)};
  for (Index column = 0; column < matrix.columns; ++column) {
    std::ranges::copy(whole.right.row(column).first(rank), part.right.row(column).begin());
  }
  return part;
}

Matrix row_space(SparseView matrix, const SvdRequest& request, const Context& context,
                 SvdMemo* memo) {
  SvdFactors factors = memo != nullptr && !request.energy
                           ? memo->leading(matrix, request.rank, context)
                           : truncated_svd(SparseOperator(matrix, context), request, context);
  const auto rank = std::ranges::find(factors.values, 0) - factors.values.begin();

  // The squares of a component's rows add up to the number of vectors that lie in it.
  const std::vector<Index> components = column_components(matrix, context);
  std::vector<double> vectors(matrix.columns);
  for (Index column = 0; column < matrix.columns; ++column) {
    const std::span<const float> row = factors.right.row(column).first(rank);
    vectors[components[column]] += kernels::dot(row, row);
  }
  for (Index column = 0; column < matrix.columns; ++column) {
    const bool is_reached = vectors[components[column]] > 1e-3;
    std::ranges::fill(factors.right.row(column).subspan(is_reached ? rank : 0), 0);
  }
  return std::move(factors.right);
}

double svd_memory(double rows, double columns, double entries, double rank) {
  const double shorter = std::min(rows, columns);
  const double width = std::min(rank, shorter) + line_floats;
  const double basis = shorter * std::min(shorter, 4 * width + 128);
  return 8 * entries + sizeof(float) * (basis + (rows + columns) * width);
}

}  // namespace sparserec
