#include "similarity/ring.hpp"

#include <algorithm>
#include <utility>

#include "base/all_reduce.hpp"
#include "base/fail.hpp"
#include "linalg/csr.hpp"

namespace sparserec {
namespace {

SparseMatrix exchange_rows(Transport& cluster, Partners turn, SparseView sent, Index columns) {
  SparseMatrix received{.columns = columns, .offsets = cluster.exchange(turn, sent.offsets)};
  received.rows = received.offsets.size() - 1;
  received.indices = cluster.exchange(turn, sent.indices);
  received.values = cluster.exchange(turn, sent.values);
  return received;
}

/// Each row of `best` with the same row of `more`, cut to the top.
SparseMatrix best_of_both(SparseView best, SparseView more, TopK top, const Context& context) {
  PerWorker<Selector> selectors(context);
  return compute_rows(best.rows, best.columns, {}, context, [&](Index row, Block block) {
    Selector& selector = selectors.get(block, top);
    selector.clear();
    for (const SparseView part : {best, more})
      selector.offer(part.row(row).values, part.row(row).indices);
    return selector.best();
  });
}

}  // namespace

SparseMatrix deal_items(SparseMatrix by_item, const Context& context) {
  if (!is_distributed(context)) return by_item;
  Transport& cluster = *context.cluster;
  const Index processes = cluster.size();
  const Shard users = shard_of(context, by_item.columns);
  if (users.total >= no_index)
    fail(ErrorCode::bad_data, "neighbours can be found over fewer than {} users in all", no_index);
  for (Index& user : by_item.indices) user += users.first;

  std::vector<SparseMatrix> parts(processes);
  for (const Partners turn : cluster.turns()) {
    const Index items = (by_item.rows + processes - 1 - turn.to) / processes;
    const SparseMatrix sent = stack_rows(items, users.total, {}, context, [&](Index row) {
      return by_item.row(row * processes + turn.to);
    });
    parts[turn.from] = exchange_rows(cluster, turn, sent, users.total);
  }
  by_item = {};

  SparseMatrix own{parts.front().rows, parts.front().columns};
  for (Index row = 0; row < own.rows; ++row) {
    own.offsets.push_back(own.offsets.back());
    for (const SparseView part : parts) own.offsets.back() += part.row_size(row);
  }
  resize_large(own.indices, own.offsets.back(), context);
  resize_large(own.values, own.offsets.back(), context);
  for_each_row(own, context, [&](Index row) {
    Offset to = own.offsets[row];
    for (const SparseView part : parts) {
      std::ranges::copy(part.row(row).indices, own.indices.begin() + to);
      std::ranges::copy(part.row(row).values, own.values.begin() + to);
      to += part.row_size(row);
    }
  });
  return own;
}

SparseMatrix top_k_in_ring(SparseView own, TopK top, const Context& context,
                           FunctionRef<RowScores(SparseRow, Block)> score) {
  Transport& cluster = *context.cluster;
  const Index processes = cluster.size();
  const Index items = shard_of(context, own.rows).total;
  PerWorker<Selector> selectors(context);
  SparseMatrix best{own.rows, items, std::vector<Offset>(own.rows + Offset{1})};
  for (const Partners turn : cluster.turns()) {
    const bool is_home = turn.from == cluster.number();
    const SparseMatrix arrived =
        is_home ? SparseMatrix() : exchange_rows(cluster, turn, own, own.columns);
    const SparseView visitors = is_home ? own : arrived.view();
    const auto best_here = [&](Index row, Block block) {
      const RowScores scores = score(visitors.row(row), block);
      if (is_home) scores.exclude(row);
      return selectors.get(block, top).select(scores.values, scores.rows);
    };
    SparseMatrix found = compute_rows(visitors.rows, items, descending_order(row_sizes(visitors)),
                                      context, best_here, "finding neighbours");
    for (Index& item : found.indices) item = item * processes + cluster.number();
    found = exchange_rows(cluster, {turn.from, turn.to}, found, items);
    best = best_of_both(best, found, top, context);
  }

  std::vector<SparseMatrix> shares(processes);
  for (const Partners turn : cluster.turns())
    shares[turn.from] = exchange_rows(cluster, turn, best, items);
  return stack_rows(items, items, {}, context,
                    [&](Index item) { return shares[item % processes].row(item / processes); });
}

}  // namespace sparserec
