#include "similarity/ring.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/all_reduce.hpp"
#include "base/fail.hpp"
#include "base/memory.hpp"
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

/// The rows of all the processes' items. Only one other share is held at a time.
SparseMatrix join_shares(SparseView own, const Context& context) {
  Transport& cluster = *context.cluster;
  const Index processes = cluster.size();
  SparseMatrix all{own.columns, own.columns, std::vector<Offset>(own.columns + Offset{1})};
  for (const Partners turn : cluster.turns()) {
    const std::vector<Index> sizes = cluster.exchange<Index>(turn, row_sizes(own));
    for (Index row = 0; row < sizes.size(); ++row)
      all.offsets[row * processes + turn.from + 1] = sizes[row];
  }
  std::partial_sum(all.offsets.begin(), all.offsets.end(), all.offsets.begin());
  const auto join = [&]<class T>(std::span<const T> sent, std::vector<T>& whole) {
    resize_large(whole, all.offsets.back(), context);
    for (const Partners turn : cluster.turns()) {
      const std::vector<T> share = cluster.exchange(turn, sent);
      auto next = share.begin();
      for (Offset item = turn.from; item < all.rows; item += processes) {
        const std::size_t size = all.offsets[item + 1] - all.offsets[item];
        next = std::ranges::copy_n(next, size, whole.begin() + all.offsets[item]).in;
      }
    }
  };
  join(own.indices, all.indices);
  join(own.values, all.values);
  return all;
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
  SparseMatrix best;  // The first turn is at home.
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
    release_free_memory();
    if (!is_home) found = exchange_rows(cluster, {turn.from, turn.to}, found, items);
    best = is_home ? std::move(found) : best_of_both(best, found, top, context);
    release_free_memory();
  }

  return join_shares(best, context);
}

}  // namespace sparserec
