#include "similarity/neighborhoods.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/memory.hpp"
#include "linalg/csr.hpp"
#include "similarity/forest.hpp"
#include "similarity/product.hpp"

namespace sparserec {
namespace {

constexpr std::size_t links_for_grouping = 8;

/// Of an item whose users have so many entries in all. Paths of two steps reach further than those.
Offset row_room(Offset entries, Offset stored, Index items) {
  return std::min<Offset>({stored, items - 1, 4 * entries});
}

/// The items that have a link, with related ones side by side: trees are grown along the strongest
/// links to ever larger sizes, and each stays together.
std::vector<Index> related_order(SparseView nearest) {
  const std::vector<Link> links = links_of(nearest);
  std::vector<Index> order =
      indices_where(nearest.rows, [&](Index item) { return nearest.row_size(item) > 0; });
  Forest forest;
  for (const std::size_t size : {4, 16, 64, 512, 4096}) {
    forest.links.insert(forest.links.end(), links.begin(), links.end());
    forest = grow_forest(forest.links, nearest.rows, size);
    std::ranges::stable_sort(order, {}, [&](Index item) { return forest.roots[item]; });
  }
  return order;
}

void drop_zeros(SparseMatrix& matrix) {
  Offset kept = 0;
  Offset at = 0;
  for (Offset& end : matrix.offsets) {
    for (; at < end; ++at) {
      matrix.indices[kept] = matrix.indices[at];
      matrix.values[kept] = matrix.values[at];
      kept += matrix.values[at] != 0 ? 1 : 0;
    }
    end = kept;
  }
  matrix.indices.resize(kept);
  matrix.values.resize(kept);
}

/// One thread's scratch space.
class NeighborhoodFinder {
 public:
  NeighborhoodFinder(SparseView by_item, const ProductIndex& index, std::size_t neighbors,
                     std::span<const float> scales)
      : by_item_(by_item), index_(index), scales_(scales), nearest_({neighbors}) {
    around_.places.assign(by_item.rows, no_index);
  }

  /// Valid until the next call.
  const Neighborhood& find(std::span<const Index> members) {
    for (const Index item : around_.items) around_.places[item] = no_index;
    around_.members = members;
    around_.items.clear();
    for (const Index member : members) {
      include(member);
      const RowScores row = products_of(member);
      for (std::size_t i = 0; i < row.values.size(); ++i) row.values[i] *= scales_[row.row(i)];
      for (const Index item : nearest_.select(row.values, row.rows).indices) include(item);
    }
    std::ranges::sort(around_.items);
    for (Index at = 0; at < around_.items.size(); ++at) around_.places[around_.items[at]] = at;
    around_.products = Matrix(around_.items.size(), members.size());
    for (std::size_t m = 0; m < members.size(); ++m) put_products(m);
    return around_;
  }

 private:
  void include(Index item) {
    if (std::exchange(around_.places[item], 0) == no_index) around_.items.push_back(item);
  }

  RowScores products_of(Index item) {
    const RowScores row = index_.score(by_item_.row(item), candidates_);
    row.exclude(item);
    return row;
  }

  void put_products(std::size_t m) {
    const RowScores row = products_of(around_.members[m]);
    if (row.rows.empty()) {
      for (std::size_t at = 0; at < around_.items.size(); ++at)
        around_.products(at, m) = std::max(row.values[around_.items[at]], 0.0F);
    }
    for (std::size_t i = 0; i < row.rows.size(); ++i) {
      const Index at = around_.places[row.rows[i]];
      if (at != no_index && row.values[i] > 0) around_.products(at, m) = row.values[i];
    }
  }

  SparseView by_item_;
  const ProductIndex& index_;
  std::span<const float> scales_;
  Candidates candidates_;
  Selector nearest_;
  Neighborhood around_;
};

}  // namespace

void scale(Bipartite& graph, std::span<const float> users, std::span<const float> items,
           const Context& context) {
  for_each_entry(graph.by_user, context, [&](Index user, Offset at) {
    graph.by_user.values[at] *= users[user] * items[graph.by_user.indices[at]];
  });
  for_each_entry(graph.by_item, context, [&](Index item, Offset at) {
    graph.by_item.values[at] *= users[graph.by_item.indices[at]] * items[item];
  });
}

SparseMatrix local_table(const Bipartite& graph, std::size_t stored,
                         std::span<const float> target_scales, const Context& context,
                         FunctionRef<Matrix(const Neighborhood&)> weights) {
  const SparseView by_item = graph.by_item;
  const Schedule schedule(by_item, row_sizes(graph.by_user), by_item.rows, context);
  const ProductIndex index(graph.by_user, kernels::Formula::dot, kernels::plain_product, context);
  const std::vector<Index> order = related_order(
      top_k_product(by_item, index, schedule, {links_for_grouping}, context, keep_scores));

  SparseMatrix table{by_item.rows, by_item.rows, std::vector<Offset>(by_item.rows + Offset{1})};
  for (const Index item : order)
    table.offsets[item + 1] = row_room(schedule.work[item], stored, by_item.rows);
  std::partial_sum(table.offsets.begin(), table.offsets.end(), table.offsets.begin());
  resize_large(table.indices, table.offsets.back(), context);
  resize_large(table.values, table.offsets.back(), context);

  PerWorker<NeighborhoodFinder> finders(context);
  const auto fill_rows = [&](Block group) {
    const auto members = std::span(order).subspan(group.begin, group.size());
    const Neighborhood& around =
        finders.get(group, by_item, index, stored, target_scales).find(members);
    const Matrix panel = weights(around);
    std::vector<float> sizes(panel.rows());
    for (std::size_t m = 0; m < members.size(); ++m) {
      for (std::size_t at = 0; at < sizes.size(); ++at) sizes[at] = std::abs(panel(at, m));
      sizes[around.places[members[m]]] = 0;
      Offset to = table.offsets[members[m]];
      const float rounding = std::max(1e-6F * std::ranges::max(sizes), TopK::positive);
      Selector largest({table.offsets[members[m] + 1] - to, rounding});
      for (const Index at : largest.select(sizes).indices) {
        table.indices[to] = around.items[at];
        table.values[to++] = panel(at, m);
      }
    }
  };
  parallel_for(context, order.size(), Neighborhood::most_members, fill_rows, "weighing items");
  drop_zeros(table);
  return table;
}

double local_table_memory(SparseView ratings, std::size_t stored, double panels,
                          const Context& context) {
  std::vector<Offset> work(ratings.columns);
  for_each_entry_by_column(ratings, context, [&](Index user, Offset at) {
    if (ratings.row_size(user) > 1) work[ratings.indices[at]] += ratings.row_size(user);
  });
  double entries = 0;
  for (const Offset terms : work) entries += row_room(terms, stored, ratings.columns);
  const double items = ratings.columns;
  const double grouping = 48.0 * links_for_grouping * items;
  const double near = std::min(items, 1.0 * Neighborhood::most_members * stored);
  const double scratch = 24 * items + (panels + 1) * dense_bytes(near, Neighborhood::most_members);
  return 16 * items +
         std::max(grouping, sparse_bytes(items, entries) + worker_count(context) * scratch);
}

}  // namespace sparserec
