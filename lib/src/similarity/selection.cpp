#include "similarity/selection.hpp"

#include <algorithm>
#include <numeric>

#include "base/memory.hpp"
#include "kernels/overlap.hpp"
#include "linalg/csr.hpp"

namespace sparserec {
namespace {

/// The entries that the best `count` of each row of left × right can come to.
Offset most_entries(SparseView left, SparseView right, Offset count, const Context& context) {
  return parallel_sum<Offset>(context, left.rows, row_grain(left), [&](Block block) {
    Offset entries = 0;
    for (Index row = block.begin; row < block.end; ++row) {
      entries += std::min({product_work(left.row(row), right), count, Offset{right.columns}});
    }
    return entries;
  });
}

/// Puts in the order of their rows the `certain` first positions, and the `ties` lowest of the
/// rest. Sparse data has thousands of ties, so the others go before the sort.
std::span<Index> order_by_row(std::span<Index> found, std::size_t certain, std::size_t ties,
                              std::span<const Index> rows) {
  const auto by_row = [&](Index a, Index b) { return rows[a] < rows[b]; };
  const auto end = found.begin() + certain + std::min(ties, found.size() - certain);
  std::nth_element(found.begin() + certain, end, found.end(), by_row);
  std::sort(found.begin(), end, by_row);
  return {found.begin(), end};
}

}  // namespace

void RowScores::exclude(Index row) const {
  const std::size_t at = rows.empty() ? row : std::ranges::find(rows, row) - rows.begin();
  if (at < values.size()) values[at] = kernels::no_overlap;
}

SparseRow Selector::select(std::span<const float> scores, std::span<const Index> rows, TopK top) {
  if (top.count == 0) return {};
  Index* const best = room_in(rows_, scores.size() + kernels::tile_rows).data();
  float* const values = room_in(values_, scores.size() + kernels::tile_rows).data();
  const float threshold = std::max(top.min_score, kernels::kth_largest(scores, top.count, values));
  std::span<Index> found(best, kernels::positions_at_least(scores, threshold, best));

  std::size_t ties = top.count;  // How many of the scores that equal the threshold have a place.
  for (const Index at : found) ties -= scores[at] > threshold;
  if (!rows.empty()) {
    const auto tied = std::partition(found.begin(), found.end(),
                                     [&](Index at) { return scores[at] > threshold; });
    found = order_by_row(found, tied - found.begin(), ties, rows);
  }

  std::size_t count = 0;
  for (const Index at : found) {
    if (scores[at] == threshold) {
      if (ties == 0) continue;
      --ties;
    }
    values[count] = scores[at];
    best[count++] = rows.empty() ? at : rows[at];
  }
  return {{best, count}, {values, count}};
}

std::vector<Index> best_first(SparseRow row) {
  std::vector<Index> order(row.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](Index a, Index b) { return row.values[a] > row.values[b]; });
  return order;
}

Offset product_work(SparseRow left, SparseView right) {
  Offset work = 0;
  for (const Index column : left.indices) work += right.row_size(column);
  return work;
}

SparseMatrix select_for_each_row(SparseView left, SparseView right, TopK top,
                                 const Context& context,
                                 FunctionRef<RowScores(Index, Block)> score) {
  // Each entry is held twice, in its block's part and in the result.
  const double entries = most_entries(left, right, top.count, context);
  require_memory(context, 2 * entries * (sizeof(Index) + sizeof(float)), "storing the neighbours");

  const std::size_t grain = std::clamp<std::size_t>(left.rows / 512, 1, 256);
  std::vector<SparseMatrix> parts(block_count(left.rows, grain));
  SparseMatrix result{left.rows, right.columns, std::vector<Offset>(left.rows + Offset{1})};
  PerWorker<Selector> selectors(context);
  const auto select = [&](Block block) {
    SparseMatrix& part = parts[block.number];
    for (Index row = block.begin; row < block.end; ++row) {
      const RowScores scores = score(row, block);
      scores.exclude(row);
      const SparseRow best = selectors.get(block).select(scores, top);
      part.indices.insert(part.indices.end(), best.indices.begin(), best.indices.end());
      part.values.insert(part.values.end(), best.values.begin(), best.values.end());
      result.offsets[row + 1] = best.size();
    }
    part.indices.shrink_to_fit();
    part.values.shrink_to_fit();
  };
  parallel_for(context, left.rows, grain, select, "finding neighbours");

  std::partial_sum(result.offsets.begin(), result.offsets.end(), result.offsets.begin());
  result.indices.resize(result.offsets.back());
  result.values.resize(result.offsets.back());
  parallel_for(context, left.rows, grain, [&](Block block) {
    const SparseMatrix part = std::move(parts[block.number]);
    std::ranges::copy(part.indices, result.indices.data() + result.offsets[block.begin]);
    std::ranges::copy(part.values, result.values.data() + result.offsets[block.begin]);
  });
  return result;
}

}  // namespace sparserec
