#include "linalg/subspace.hpp"

#include <xxhash.h>

#include <algorithm>
#include <utility>

#include "base/all_reduce.hpp"
#include "base/memory.hpp"
#include "kernels/vector.hpp"
#include "linalg/csr.hpp"

namespace sparserec {
namespace {

/// Union–find with path halving. A column's parent never comes after it.
class Components {
 public:
  explicit Components(Index columns) : parents_(consecutive(columns)) {}

  void connect(Index a, Index b) {
    if (parents_[a] == parents_[b]) return;
    const auto [first, second] = std::minmax({root(a), root(b)});
    parents_[second] = first;
  }

  void merge(std::span<const Index> roots) {
    for (Index column = 0; column < roots.size(); ++column) connect(column, roots[column]);
  }

  std::vector<Index> roots() {
    for (Index& parent : parents_) parent = parents_[parent];
    return parents_;
  }

 private:
  Index root(Index column) {
    while (parents_[column] != column) column = parents_[column] = parents_[parents_[column]];
    return column;
  }

  std::vector<Index> parents_;
};

}  // namespace

std::vector<Index> column_components(SparseView matrix, const Context& context) {
  const std::size_t affordable = 1 + matrix.entries() / (32 * (matrix.columns + Offset{4096}));
  std::vector<std::vector<Index>> stripes(std::min(affordable, worker_count(context)));
  const std::vector<Index> bounds = even_bounds(matrix.offsets, stripes.size());
  parallel_for(context, stripes.size(), 1, [&](Block stripe) {
    Components own(matrix.columns);
    for (Index row = bounds[stripe.begin]; row < bounds[stripe.end]; ++row) {
      const std::span<const Index> columns = matrix.row(row).indices;
      for (const Index column : columns) own.connect(columns.front(), column);
    }
    stripes[stripe.number] = own.roots();
  });
  Components all(matrix.columns);
  for (const std::vector<Index>& roots : stripes) all.merge(roots);
  const std::vector<Index> roots = all_gather(context, all.roots());
  for (std::size_t at = 0; at < roots.size(); at += matrix.columns)
    all.merge(std::span(roots).subspan(at, matrix.columns));
  return all.roots();
}

SvdFactors SvdMemo::leading(SparseView matrix, std::size_t rank, SvdSolver solver,
                            const Context& context) {
  const double room = memory_left(context) / 4;
  const bool fits = svd_memory(matrix.rows, matrix.columns, matrix.entries(), width_) <= room;
  const std::size_t width = fits ? std::max(rank, width_) : rank;
  std::uint64_t key = width << 8 | static_cast<std::uint64_t>(solver);
  for (const auto bytes : {std::as_bytes(matrix.offsets), std::as_bytes(matrix.indices),
                           std::as_bytes(matrix.values)}) {
    key = XXH3_64bits_withSeed(bytes.data(), bytes.size(), key);
  }
  if (!kept_.contains(key)) {
    if (bytes_ > room / 4) {
      kept_.clear();
      bytes_ = 0;
    }
    SvdFactors factors = truncated_svd(SparseOperator(matrix, context),
                                       {.rank = width, .solver = solver}, holding(context, bytes_));
    factors.left = {};
    bytes_ += 1.0 * sizeof(float) * matrix.columns * padded(factors.values.size());
    ++decompositions_;
    kept_.emplace(key, std::move(factors));
  }

  const SvdFactors& whole = kept_.at(key);
  rank = std::min(rank, whole.values.size());
  SvdFactors part{.values = {whole.values.begin(), whole.values.begin() + rank},
                  .right = Matrix(matrix.columns, rank)};
  copy_rows(whole.right.view(), part.right.ref());
  return part;
}

SvdFactors row_space(SparseView matrix, const SvdRequest& request, const Context& context,
                     SvdMemo* memo) {
  const Context inner = holding(context, SparseOperator::memory(matrix.columns, matrix.entries()));
  SvdFactors factors = memo != nullptr && !request.energy
                           ? memo->leading(matrix, request.rank, request.solver, inner)
                           : truncated_svd(SparseOperator(matrix, context), request, inner);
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
  factors.left = {};
  return factors;
}

double svd_memory(double rows, double columns, double entries, double rank) {
  const double shorter = std::min(rows, columns);
  rank = std::min(rank, shorter);
  // Flat spectra take about four vectors for each value. The Ritz vectors and a few blocks are
  // held beside them.
  const double basis = std::min(shorter, 4 * rank + 6 * line_floats);
  const double iterating = dense_bytes(shorter, basis) +
                           dense_bytes(shorter, rank + 3 * line_floats) +
                           dense_bytes(std::max(rows, columns), line_floats);
  // U and V, and in double precision a block of each and perhaps all of the shorter.
  const double refining =
      dense_bytes(rows + columns, rank + 2 * line_floats) + dense_bytes(2 * shorter, rank);
  return SparseOperator::memory(columns, entries) + std::max(iterating, refining);
}

}  // namespace sparserec
