#include "similarity/running_best.hpp"

#include <algorithm>

#include "base/matrix.hpp"
#include "base/memory.hpp"
#include "kernels/overlap.hpp"
#include "linalg/csr.hpp"

namespace sparserec {
namespace {

using kernels::tile_rows;

constexpr std::size_t places_under_a_lock = 64;

}  // namespace

RunningBest::RunningBest(std::span<const Index> order, TopK top, const Context& context)
    : order_(order),
      top_{std::min(top.count, order.size()), top.min_score},
      locks_(block_count(order.size(), places_under_a_lock)) {
  const double held = std::min(Selector::capacity(top_.count), order.size()) + top_.count;
  require_memory(context, 8 * held * order.size(), "storing the neighbours");
  selectors_.reserve(order.size());
  while (selectors_.size() < order.size()) selectors_.emplace_back(top_, order.size());
}

void RunningBest::offer_tile(Index first, std::span<const float> scores,
                             std::vector<float>& scratch) {
  offer_to_lower(first, scores);
  offer_to_tile(first, scores, scratch);
}

void RunningBest::offer_to_lower(Index first, std::span<const float> scores) {
  const std::size_t end = scores.size() / tile_rows;
  for (std::size_t group = 0; group < end; group += places_under_a_lock) {
    const std::lock_guard lock(locks_[group / places_under_a_lock]);
    for (Index place = group; place < std::min(group + places_under_a_lock, end); ++place) {
      const Index from = std::max(first, place + 1);
      selectors_[place].offer(scores.subspan(place * tile_rows + from - first, end - from),
                              order_.subspan(from));
    }
  }
}

void RunningBest::offer_to_tile(Index first, std::span<const float> scores,
                                std::vector<float>& scratch) {
  const std::size_t end = scores.size() / tile_rows;
  const std::span<float> columns = room_in(scratch, scores.size());
  for (std::size_t group = 0; group < end; group += line_floats) {
    for (std::size_t r = 0; r < tile_rows; ++r) {
      for (std::size_t p = group; p < std::min(group + line_floats, end); ++p) {
        columns[r * end + p] = scores[p * tile_rows + r];
      }
    }
  }
  Selector own(top_);  // A whole row is cut to its best before its lock is taken.
  for (Index place = first; place < end; ++place) {
    own.clear();
    own.offer(columns.subspan((place - first) * end, place), order_);
    const std::lock_guard lock(locks_[place / places_under_a_lock]);
    selectors_[place].merge(own);
  }
}

SparseMatrix RunningBest::finish(const Context& context) && {
  return stack_rows(order_.size(), order_.size(), order_, context,
                    [&](Index place) { return selectors_[place].best(); });
}

}  // namespace sparserec
