#include "recommend/scorers/item_panels.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/parallel.hpp"
#include "kernels/vector.hpp"
#include "linalg/top_k.hpp"

namespace sparserec {
namespace {

using kernels::panel_floats;
using kernels::panel_width;

/// Items scored between two looks at the bound. The stored bounds depend on it.
constexpr std::size_t tile_items = 4 * panel_width;

}  // namespace

void ItemPanels::store(MatrixView factors, std::span<const float> biases, const Context& context,
                       Arrays& arrays) {
  const std::size_t items = factors.rows;
  const auto bias = [&](Index item) { return biases.empty() ? 0 : biases[item]; };
  std::vector<float> norms(items);
  for (Index item = 0; item < items; ++item) {
    const float length = kernels::norm(factors.row(item));
    norms[item] = std::isnan(length) ? INFINITY : length;  // Divergence is reported later.
  }
  std::vector<Index> order = descending_order(norms);

  Buffer<float> panels(block_count(items, panel_width) * panel_floats(factors.columns));
  std::vector<float> norm_bounds(block_count(items, tile_items));
  std::vector<float> bias_bounds(norm_bounds.size(), -INFINITY);
  parallel_for(context, items, tile_items, [&](Block tile) {
    norm_bounds[tile.number] = norms[order[tile.begin]];
    for (std::size_t at = tile.begin; at < tile.end; ++at) {
      float* const lane =
          &panels[at / panel_width * panel_floats(factors.columns) + at % panel_width];
      lane[0] = bias(order[at]);
      for (std::size_t k = 0; k < factors.columns; ++k) {
        lane[(k + 1) * panel_width] = factors(order[at], k);
      }
      bias_bounds[tile.number] = std::max(bias_bounds[tile.number], lane[0]);
    }
  });
  std::partial_sum(bias_bounds.rbegin(), bias_bounds.rend(), bias_bounds.rbegin(),
                   std::ranges::max);

  arrays.put("panels.order", std::move(order));
  arrays.put("panels.values", std::move(panels));
  arrays.put("panels.norm_bounds", std::move(norm_bounds));
  arrays.put("panels.bias_bounds", std::move(bias_bounds));
}

ItemPanels::ItemPanels(const Arrays& arrays, Index items, std::size_t rank)
    : rank_(rank),
      order_(arrays.indices("panels.order", items, items)),
      panels_(arrays.vector<float>("panels.values",
                                   block_count(items, panel_width) * panel_floats(rank))),
      norm_bounds_(arrays.vector<float>("panels.norm_bounds", block_count(items, tile_items))),
      bias_bounds_(arrays.vector<float>("panels.bias_bounds", norm_bounds_.size())) {}

ItemPanels ItemPanels::of(std::span<const Index> items, MatrixView factors,
                          std::span<const float> biases) {
  Arrays arrays;
  store(factors, biases, {.threads = 1}, arrays);
  ItemPanels panels(arrays, items.size(), factors.columns);
  arrays.put("items", mapped(panels.order_, [&](Index row) { return items[row]; }));
  panels.order_ = arrays.vector<Index>("items", items.size());
  panels.owned_ = std::move(arrays);
  return panels;
}

void ItemPanels::rank(std::vector<kernels::PanelQuery> queries,
                      std::vector<ScoreSink*> sinks) const {
  const auto norm = [&](kernels::PanelQuery query) { return kernels::norm({query.vector, rank_}); };
  std::vector<float> norms = mapped(queries, norm);
  Matrix scores(queries.size(), tile_items);

  for (std::size_t tile = 0; tile < norm_bounds_.size() && !queries.empty(); ++tile) {
    const std::size_t first = tile * tile_items;
    const std::size_t size = std::min(tile_items, order_.size() - first);
    kernels::score_panels(queries,
                          panels_.subspan(first / panel_width * panel_floats(rank_),
                                          block_count(size, panel_width) * panel_floats(rank_)),
                          rank_, scores);
    const std::size_t next = std::min(tile + 1, norm_bounds_.size() - 1);
    std::size_t active = 0;
    for (std::size_t q = 0; q < queries.size(); ++q) {
      sinks[q]->offer(order_.subspan(first, size), scores.row(q).first(size));
      const float product = norms[q] * norm_bounds_[next];
      const float rounding =
          1e-3F * (product + std::abs(bias_bounds_[next]) + std::abs(queries[q].offset));
      const float bound = queries[q].offset + bias_bounds_[next] + product + rounding;
      if (bound < sinks[q]->threshold()) continue;
      queries[active] = queries[q];
      sinks[active] = sinks[q];
      norms[active++] = norms[q];
    }
    queries.resize(active);
  }
}

}  // namespace sparserec
