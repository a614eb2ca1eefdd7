#include "similarity/selection.hpp"

#include <algorithm>
#include <numeric>

#include "base/memory.hpp"
#include "kernels/overlap.hpp"
#include "linalg/csr.hpp"

namespace sparserec {
namespace {

template <class T>
T* room_for(std::vector<T>& scratch, std::size_t count) {
  if (scratch.size() < count + kernels::tile_rows) scratch.resize(count + kernels::tile_rows);
  return scratch.data();
}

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

/// Puts positions in the order of their rows. Sparse data has thousands of ties, so all but the
/// first `ties` of those at the threshold go before the sort.
std::span<Index> order_by_row(std::span<Index> found, RowScores scores, float threshold,
                              std::size_t ties) {
  const auto by_row = [&](Index a, Index b) { return scores.rows[a] < scores.rows[b]; };
  const auto tied = std::partition(found.begin(), found.end(),
                                   [&](Index at) { return scores.values[at] > threshold; });
  const auto end = tied + std::min<std::size_t>(ties, found.end() - tied);
  std::nth_element(tied, end, found.end(), by_row);
  std::sort(found.begin(), end, by_row);
  return {found.begin(), end};
}

}  // namespace

void RowScores::exclude(Index row) const {
  const std::size_t at = rows.empty() ? row : std::ranges::find(rows, row) - rows.begin();
  if (at < values.size()) values[at] = kernels::no_overlap;
}

SparseRow Selector::select(RowScores scores, TopK top) {
  if (top.count == 0) return {};
  Index* const rows = room_for(rows_, scores.values.size());
  float* const values = room_for(values_, scores.values.size());
  float threshold = top.min_score;
  if (top.count < scores.values.size()) {
    threshold = std::max(threshold, kernels::kth_largest(scores.values, top.count, values));
  }
  std::span<Index> found(rows, kernels::positions_at_least(scores.values, threshold, rows));

  std::size_t ties = top.count;  // How many of the scores that equal the threshold have a place.
  for (const Index at : found) ties -= scores.values[at] > threshold;
  if (!scores.rows.empty()) found = order_by_row(found, scores, threshold, ties);

  std::size_t count = 0;
  for (const Index at : found) {
    if (scores.values[at] == threshold) {
      if (ties == 0) continue;
      --ties;
    }
    values[count] = scores.values[at];
    rows[count++] = scores.row(at);
  }
  return {{rows, count}, {values, count}};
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
