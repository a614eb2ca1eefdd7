#include "similarity/gram.hpp"

#include <algorithm>

#include "base/memory.hpp"
#include "linalg/csr.hpp"
#include "similarity/running_best.hpp"

namespace sparserec {
namespace {

/// A tile's scores, and their transpose.
double bytes_of_scores(double items) { return 2 * items * kernels::tile_rows * sizeof(float); }

Context with_affordable_threads(Context context, double bytes) {
  require_memory(context, bytes, "comparing rows");
  const double most = worker_count(context);
  context.threads = static_cast<int>(std::clamp(memory_left(context) / 4 / bytes, 1.0, most));
  return context;
}

}  // namespace

Places::Places(SparseView matrix, const Context& context)
    : item_sizes(column_sizes(matrix, context)),
      items(descending_order(item_sizes)),
      of_items(items.size()),
      users(descending_order(row_sizes(matrix))) {
  std::ranges::reverse(items);
  for (Index place = 0; place < items.size(); ++place) of_items[items[place]] = place;
  while (!users.empty() && matrix.row_size(users.back()) == 0) users.pop_back();
}

double gram_memory(double items, std::size_t sums, std::size_t kept, const Context& context) {
  const double one = bytes_of_scores(items) * (1 + sums / 2.0);
  const double threads = std::clamp(memory_left(context) / 4, one, one * worker_count(context));
  const double count = std::min<double>(kept, items);
  const double held = std::min<double>(Selector::capacity(count), items) + count;
  return threads + sparse_bytes(items, held * items) + sizeof(Selector) * items;
}

SparseMatrix top_k_gram(const Places& places, TopK top, double bytes, const Context& context,
                        ScoreTile score) {
  struct Workspace {
    Buffer<float> scores;
    std::vector<float> transposed;
  };
  const Index items = places.items.size();
  const Context limited = with_affordable_threads(context, bytes + bytes_of_scores(items));
  RunningBest best(places.items, top, context);
  PerWorker<Workspace> workspaces(limited);
  const auto take_tile = [&](Block block) {
    const Tile tile = tile_ending_at(items - block.begin);
    Workspace& own = workspaces.get(block);
    const std::span<float> scores = room_in(own.scores, tile.end * kernels::tile_rows);
    score(tile, block, scores);
    best.offer_tile(tile.begin, scores, own.transposed);
  };
  parallel_for(limited, items, kernels::tile_rows, take_tile, "finding neighbours");
  return std::move(best).finish(context);
}

}  // namespace sparserec
