// The best scores of each item against all others, where most pairs of items overlap. The items are
// the columns of Entries, and the users its rows; the reverse works as well.
//
// Items stand in places, the lightest first, and are taken a tile at a time. A tile meets only the
// lighter items, and each score serves both items of its pair.
#pragma once

#include "similarity/product.hpp"

namespace sparserec {

/// Whether scoring every pair costs little beside the multiplications themselves.
constexpr bool is_dense_gram(double items, double multiplications) {
  return multiplications > 2 * items * items;
}

struct Places {
  Places(SparseView matrix, const Context& context);

  std::vector<Index> item_sizes;
  std::vector<Index> items;     ///< At each place.
  std::vector<Index> of_items;  ///< The place of each.
  std::vector<Index> users;     ///< The fullest first, and none that is empty.
};

/// A tile's items, by their places.
struct Tile {
  Index begin = 0;
  Index end = 0;
};

/// The tiles end at the last place, so only the lightest can be short.
inline Tile tile_ending_at(Index end) {
  return {end - std::min<Index>(end, kernels::tile_rows), end};
}

/// Writes, for each place below the tile's end, tile_rows scores: those with the tile's items. Only
/// the scores with heavier items are read.
using ScoreTile = FunctionRef<void(Tile, Block, std::span<float> scores)>;

/// `bytes` is what `score` holds for each thread.
SparseMatrix top_k_gram(const Places& places, TopK top, double bytes, const Context& context,
                        ScoreTile score);

/// About what that holds, when each thread has `sums` floats for each pair.
double gram_memory(double items, std::size_t sums, std::size_t kept, const Context& context);

}  // namespace sparserec
