#include "similarity/running_best.hpp"

#include <algorithm>
#include <numeric>

#include "base/large_vector.hpp"
#include "base/matrix.hpp"
#include "base/memory.hpp"
#include "kernels/selection.hpp"

namespace sparserec {
namespace {

using kernels::tile_rows;

constexpr std::size_t places_under_a_lock = 64;

}  // namespace

RunningBest::RunningBest(std::span<const Index> order, TopK top, const Context& context)
    : order_(order),
      top_{std::min(top.count, order.size()), top.min_score},
      capacity_(std::min(top_.count + top_.count / 2 + 16, order.size())),
      gathered_(order.size(), {top.min_score}),
      locks_(block_count(order.size(), places_under_a_lock)) {
  require_memory(context, 8.0 * order.size() * (capacity_ + top_.count), "storing the neighbours");
  resize_large(rows_, order.size() * capacity_, context);
  resize_large(scores_, order.size() * capacity_, context);
}

void RunningBest::offer_tile(Index first, std::span<const float> scores, Workspace& workspace) {
  if (top_.count == 0) return;
  room_in(workspace.scratch, order_.size() + tile_rows);
  room_in(workspace.positions, order_.size() + tile_rows);
  offer_to_lower(first, scores, workspace);
  offer_to_tile(first, scores, workspace);
}

void RunningBest::offer_to_lower(Index first, std::span<const float> scores, Workspace& workspace) {
  const std::size_t end = scores.size() / tile_rows;
  for (std::size_t group = 0; group < end; group += places_under_a_lock) {
    const std::lock_guard lock(locks_[group / places_under_a_lock]);
    for (Index place = group; place < std::min(group + places_under_a_lock, end); ++place) {
      const Index from = std::max(first, place + 1);
      offer(place, scores.subspan(place * tile_rows + from - first, end - from), from, workspace);
    }
  }
}

void RunningBest::offer_to_tile(Index first, std::span<const float> scores, Workspace& workspace) {
  const std::size_t end = scores.size() / tile_rows;
  const std::span<float> columns = room_in(workspace.columns, scores.size());
  for (std::size_t group = 0; group < end; group += line_floats) {
    for (std::size_t r = 0; r < tile_rows; ++r) {
      for (std::size_t p = group; p < std::min(group + line_floats, end); ++p) {
        columns[r * end + p] = scores[p * tile_rows + r];
      }
    }
  }
  for (Index place = first; place < end; ++place) {
    const std::span<const float> own = columns.subspan((place - first) * end, place);
    const float bar = kernels::kth_largest(own, top_.count, workspace.scratch.data());
    const std::lock_guard lock(locks_[place / places_under_a_lock]);
    gathered_[place].bar = std::max(gathered_[place].bar, bar);
    offer(place, own, 0, workspace);
  }
}

void RunningBest::offer(Index place, std::span<const float> scores, Index first,
                        Workspace& workspace) {
  Gathered& own = gathered_[place];
  Index* const positions = workspace.positions.data();
  const std::size_t count = kernels::positions_at_least(scores, own.bar, positions);
  for (const Index at : std::span(positions, count)) {
    if (own.size == capacity_) raise_bar(place, workspace);
    rows_[place * capacity_ + own.size] = order_[first + at];
    scores_[place * capacity_ + own.size++] = scores[at];
  }
}

void RunningBest::raise_bar(Index place, Workspace& workspace) {
  Gathered& own = gathered_[place];
  const std::span<float> scores(&scores_[place * capacity_], own.size);
  const std::span<Index> rows(&rows_[place * capacity_], own.size);
  const float bar =
      std::max(own.bar, kernels::kth_largest(scores, top_.count, workspace.scratch.data()));
  Index kept = 0;
  for (std::size_t i = 0; i < scores.size(); ++i) {
    rows[kept] = rows[i];
    scores[kept] = scores[i];
    kept += scores[i] >= bar;
  }
  own = {bar, kept};
  const bool is_full_of_ties = 2 * std::size_t{kept} > top_.count + capacity_;
  if (is_full_of_ties) keep_best(place, workspace.selector);
}

void RunningBest::keep_best(Index place, Selector& selector) {
  Index& size = gathered_[place].size;
  const std::span<float> scores(&scores_[place * capacity_], size);
  const std::span<Index> rows(&rows_[place * capacity_], size);
  const SparseRow best = selector.select(scores, rows, top_);
  std::ranges::copy(best.indices, rows.begin());
  std::ranges::copy(best.values, scores.begin());
  size = best.size();
}

SparseMatrix RunningBest::finish(const Context& context) && {
  const auto count = static_cast<Index>(order_.size());
  SparseMatrix result{count, count, std::vector<Offset>(count + Offset{1})};
  PerWorker<Selector> selectors(context);
  parallel_for(context, count, places_under_a_lock, [&](Block block) {
    for (Index place = block.begin; place < block.end; ++place) {
      keep_best(place, selectors.get(block));
      result.offsets[order_[place] + 1] = gathered_[place].size;
    }
  });
  std::partial_sum(result.offsets.begin(), result.offsets.end(), result.offsets.begin());
  resize_large(result.indices, result.offsets.back(), context);
  resize_large(result.values, result.offsets.back(), context);
  parallel_for(context, count, places_under_a_lock, [&](Block block) {
    for (Index place = block.begin; place < block.end; ++place) {
      const Offset to = result.offsets[order_[place]];
      std::copy_n(&rows_[place * capacity_], gathered_[place].size, result.indices.begin() + to);
      std::copy_n(&scores_[place * capacity_], gathered_[place].size, result.values.begin() + to);
    }
  });
  return result;
}

}  // namespace sparserec
