#include "similarity/schedule.hpp"

#include <algorithm>

#include "base/memory.hpp"
#include "kernels/overlap.hpp"
#include "linalg/csr.hpp"

namespace sparserec {

void RowScores::exclude(Index row) const {
  const std::size_t at = rows.empty() ? row : std::ranges::find(rows, row) - rows.begin();
  if (at < values.size()) values[at] = kernels::no_overlap;
}

Schedule::Schedule(SparseView left, std::span<const Index> right_sizes, Index columns,
                   const Context& context)
    : width(columns), work(left.rows) {
  for_each_row(left, context, [&](Index row) {
    Offset sum = 0;
    for (const Index column : left.row(row).indices) sum += right_sizes[column];
    work[row] = sum;
  });
  order = descending_order(work);
}

void Schedule::require_room(TopK top, const Context& context) const {
  double entries = 0;
  for (const Offset terms : work) entries += std::min<Offset>({terms, top.count, width});
  // Each entry is held twice, in its block's part and in the result.
  require_memory(context, 2 * entries * (sizeof(Index) + sizeof(float)), "storing the neighbours");
}

SparseMatrix Schedule::select(TopK top, const Context& context,
                              FunctionRef<RowScores(Index, Block)> score) const {
  PerWorker<Selector> selectors(context);
  const auto best_of = [&](Index row, Block block) {
    const RowScores scores = score(row, block);
    scores.exclude(row);
    return selectors.get(block, top).select(scores.values, scores.rows);
  };
  return compute_rows(order.size(), width, order, context, best_of, "finding neighbours");
}

}  // namespace sparserec
