#include "similarity/neighbors.hpp"

#include "base/all_reduce.hpp"
#include "similarity/index.hpp"
#include "similarity/ring.hpp"
#include "similarity/tile_correlations.hpp"
#include "similarity/tile_products.hpp"

namespace sparserec {
namespace {

template <class Tiles>
SparseMatrix by_tiles(const Tiles& tiles, const Places& places, const Measure& measure, TopK top,
                      const Context& context) {
  PerWorker<typename Tiles::Workspace> workspaces(context);
  const auto score = [&](Tile tile, Block block, std::span<float> scores) {
    tiles.score(tile, workspaces.get(block), scores);
    if (measure.kind != Measure::Kind::jaccard) return;
    const auto own = std::span(places.items).subspan(tile.begin, tile.end - tile.begin);
    for (Index place = 0; place < tile.end; ++place) {
      finish_scores(measure, places.item_sizes[places.items[place]], places.item_sizes,
                    {scores.subspan(place * kernels::tile_rows, own.size()), own});
    }
  };
  return top_k_gram(places, top, tiles.bytes_of_workspace(), context, score);
}

SparseMatrix one_by_one(SparseMatrix items, const Weighting& weighting, TopK top,
                        const Context& context) {
  weighting.weigh(items, items.values.data(), context);
  const SimilarityIndex index(items, weighting, context);
  PerWorker<SimilarityIndex::Workspace> workspaces(context);
  const auto score = [&](SparseRow item, Block block) {
    return index.compare_weighted(item, workspaces.get(block));
  };
  if (is_distributed(context)) return top_k_in_ring(items, top, context, score);
  return Schedule(items, column_sizes(items, context), items.rows, context)
      .select(top, context, [&](Index item, Block block) { return score(items.row(item), block); });
}

}  // namespace

SparseMatrix column_neighbors(Entries entries, const Measure& measure, TopK top,
                              const Context& context) {
  const Weighting weighting = Weighting::of_columns(entries, measure, context);
  const SparseView matrix = entries.pattern();
  const double multiplications = entry_pairs(row_sizes(matrix));
  if (is_dense_gram(matrix.columns, multiplications) && !is_distributed(context)) {
    const Places places(matrix, context);
    if (!measure.is_correlation()) {
      const TileProducts tiles(std::move(entries), places, weighting, formula_of(measure),
                               support_of(measure), context);
      return by_tiles(tiles, places, measure, top, context);
    }
    if (const auto levels = TileCorrelations::levels_of(entries, multiplications, context)) {
      const TileCorrelations tiles(std::move(entries), places, *levels, measure, context);
      return by_tiles(tiles, places, measure, top, context);
    }
  }
  SparseMatrix items = deal_items(entries.take_transposed(context), context);
  return one_by_one(std::move(items), weighting, top, context);
}

SparseMatrix product_neighbors(SparseMatrix by_item, SparseMatrix by_user, TopK top,
                               const Context& context) {
  if (!is_distributed(context)) return top_k_product(by_item, by_user, top, context);
  by_item = deal_items(std::move(by_item), context);
  by_user = transpose(by_user, context);
  by_user = deal_items(std::move(by_user), context);
  by_user = transpose(by_user, context);
  const ProductIndex index(by_user, kernels::Formula::dot, kernels::plain_product, context);
  PerWorker<Candidates> scratch(context);
  return top_k_in_ring(by_item, top, context, [&](SparseRow item, Block block) {
    return index.score(item, scratch.get(block));
  });
}

}  // namespace sparserec
