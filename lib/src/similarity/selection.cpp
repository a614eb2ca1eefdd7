#include "similarity/selection.hpp"

#include <algorithm>
#include <numeric>

#include "base/memory.hpp"
#include "base/radix_sort.hpp"
#include "kernels/selection.hpp"
#include "linalg/csr.hpp"

namespace sparserec {
namespace {

template <class T>
std::vector<Index> in_falling_order(std::span<const T> values) {
  std::vector<Index> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [&](Index a, Index b) {
    return values[a] != values[b] ? values[a] > values[b] : a < b;
  });
  return order;
}

}  // namespace

void RowScores::exclude(Index row) const {
  const std::size_t at = rows.empty() ? row : std::ranges::find(rows, row) - rows.begin();
  if (at < values.size()) values[at] = kernels::no_overlap;
}

void Selector::order_by_row(std::span<Index> positions, std::span<const Index> rows) {
  keys_.resize(positions.size());
  Index largest = 0;
  for (std::size_t i = 0; i < positions.size(); ++i) {
    largest = std::max(largest, rows[positions[i]]);
    keys_[i] = std::uint64_t{rows[positions[i]]} << 32 | positions[i];
  }
  sort_by_upper_half(keys_, largest, spare_);
  std::ranges::transform(keys_, positions.begin(),
                         [](auto key) { return static_cast<Index>(key); });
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
    // Sparse data has thousands of ties. Those without a place go before the sort.
    if (found.size() / 4 > top.count) {
      const auto tied = std::partition(found.begin(), found.end(),
                                       [&](Index at) { return scores[at] > threshold; });
      const auto end = tied + std::min<std::size_t>(ties, found.end() - tied);
      std::ranges::nth_element(tied, end, found.end(), {}, [&](Index at) { return rows[at]; });
      found = {found.begin(), end};
    }
    order_by_row(found, rows);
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

std::vector<Index> best_first(SparseRow row) { return in_falling_order(row.values); }

std::vector<Index> largest_first(std::span<const Index> sizes) {
  const Index largest = sizes.empty() ? 0 : std::ranges::max(sizes);
  std::vector<Index> next(largest + std::size_t{2});
  for (const Index size : sizes) ++next[largest - size + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  std::vector<Index> order(sizes.size());
  for (Index i = 0; i < sizes.size(); ++i) order[next[largest - sizes[i]]++] = i;
  return order;
}

Schedule::Schedule(SparseView left, std::span<const Index> right_sizes, Index columns,
                   const Context& context)
    : width(columns), work(left.rows) {
  parallel_for(context, left.rows, row_grain(left), [&](Block block) {
    for (Index row = block.begin; row < block.end; ++row) {
      Offset sum = 0;
      for (const Index column : left.row(row).indices) sum += right_sizes[column];
      work[row] = sum;
    }
  });
  order = in_falling_order<Offset>(work);
}

void Schedule::require_room(TopK top, const Context& context) const {
  double entries = 0;
  for (const Offset terms : work) entries += std::min<Offset>({terms, top.count, width});
  // Each entry is held twice, in its block's part and in the result.
  require_memory(context, 2 * entries * (sizeof(Index) + sizeof(float)), "storing the neighbours");
}

SparseMatrix Schedule::select(TopK top, const Context& context,
                              FunctionRef<RowScores(Index, Block)> score) const {
  constexpr std::size_t grain = 16;
  const auto rows = static_cast<Index>(order.size());
  std::vector<SparseMatrix> parts(block_count(rows, grain));
  SparseMatrix result{rows, width, std::vector<Offset>(rows + Offset{1})};
  PerWorker<Selector> selectors(context);
  PerWorker<SparseMatrix> drafts(context);
  const auto select_block = [&](Block block) {
    SparseMatrix& draft = drafts.get(block);
    draft.indices.clear();
    draft.values.clear();
    for (const Index row : std::span(order).subspan(block.begin, block.size())) {
      const RowScores scores = score(row, block);
      scores.exclude(row);
      const SparseRow best = selectors.get(block).select(scores, top);
      draft.indices.insert(draft.indices.end(), best.indices.begin(), best.indices.end());
      draft.values.insert(draft.values.end(), best.values.begin(), best.values.end());
      result.offsets[row + 1] = best.size();
    }
    parts[block.number] = draft;
  };
  parallel_for(context, rows, grain, select_block, "finding neighbours");

  std::partial_sum(result.offsets.begin(), result.offsets.end(), result.offsets.begin());
  resize_large(result.indices, result.offsets.back(), context);
  resize_large(result.values, result.offsets.back(), context);
  parallel_for(context, rows, grain, [&](Block block) {
    const SparseMatrix& part = parts[block.number];
    Offset at = 0;
    for (const Index row : std::span(order).subspan(block.begin, block.size())) {
      const std::size_t size = result.view().row_size(row);
      std::copy_n(part.indices.data() + at, size, result.indices.data() + result.offsets[row]);
      std::copy_n(part.values.data() + at, size, result.values.data() + result.offsets[row]);
      at += size;
    }
  });
  return result;
}

}  // namespace sparserec
