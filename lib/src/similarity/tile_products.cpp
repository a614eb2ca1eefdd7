#include "similarity/tile_products.hpp"

#include <algorithm>
#include <numeric>

namespace sparserec {
namespace {

using kernels::tile_rows;

/// The users of a tile that may be dense at once: 256 kB, which stays in the second-level cache.
constexpr std::size_t tile_users = 2048;
constexpr std::size_t most_panel_users = 1 << 16;

}  // namespace

TileProducts::TileProducts(Entries entries, const Places& places, const Weighting& weighting,
                           kernels::Formula formula, const kernels::Support& support,
                           const Context& context)
    : places_(places), formula_(formula), support_(support) {
  cut_panels(entries.pattern());
  parallel_each(context, panels_.size(), 1, [&](std::size_t p) { fill(panels_[p], entries); });
  entries = {};
  weigh(weighting, context);
  parallel_each(context, panels_.size(), 1, [&](std::size_t p) { list_by_user(panels_[p]); });
}

// A panel has an offset for every item. So it takes up to 128 entries an item while it fits a tile,
// and grows wider only to reach 8.
void TileProducts::cut_panels(SparseView matrix) {
  for (std::span<const Index> rest = places_.users; !rest.empty();) {
    std::size_t width = 0;
    for (Offset entries = 0; width < std::min(rest.size(), most_panel_users) &&
                             entries < (width < tile_users ? 128 : 8) * Offset{matrix.columns};) {
      entries += matrix.row_size(rest[width++]);
    }
    panels_.push_back({rest.first(width)});
    rest = rest.subspan(width);
  }
}

void TileProducts::fill(Panel& panel, const Entries& entries) const {
  std::vector<std::uint32_t> next(places_.items.size());
  for (const Index user : panel.users) {
    for (const Index item : entries.pattern().row(user).indices) ++next[item];
  }
  panel.offsets.resize(next.size() + 1);
  for (Index place = 0; place < next.size(); ++place) {
    const std::uint32_t begin = panel.offsets[place];
    panel.offsets[place + 1] = begin + std::exchange(next[places_.items[place]], begin);
  }
  panel.columns.resize(panel.offsets.back());
  panel.values.resize(panel.offsets.back());
  std::vector<float> scratch;
  for (std::size_t c = 0; c < panel.users.size(); ++c) {
    const SparseRow row = entries.row(panel.users[c], scratch);
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::uint32_t to = next[row.indices[i]]++;
      panel.columns[to] = c;
      panel.values[to] = row.values[i];
    }
  }
}

// An item's weights depend on all of its entries, which are gathered from the panels and put back.
void TileProducts::weigh(const Weighting& weighting, const Context& context) {
  PerWorker<SparseMatrix> scratch(context);
  parallel_for(context, places_.items.size(), 8, [&](Block block) {
    SparseMatrix& own = scratch.get(block);
    for (Index place = block.begin; place < block.end; ++place) {
      const Index size = places_.item_sizes[places_.items[place]];
      const SparseRow item{room_in(own.indices, size), room_in(own.values, size)};
      Index* users = own.indices.data();
      float* values = own.values.data();
      for (const Panel& panel : panels_) {
        for (std::size_t at = panel.offsets[place], end = panel.offsets[place + 1]; at < end;
             ++at) {
          *users++ = panel.users[panel.columns[at]];
          *values++ = panel.values[at];
        }
      }
      values = own.values.data();
      weighting.weigh(item, values);
      for (Panel& panel : panels_) {
        const std::size_t count = panel.offsets[place + 1] - panel.offsets[place];
        std::copy_n(values, count, panel.values.begin() + panel.offsets[place]);
        values += count;
      }
    }
  });
}

// The heavier tiles are spread. That saves memory, so it goes as far down as costs little more than
// the least. Measured costs, in entries that stream past a dense tile: 10 to start an item, 2 to
// visit an entry of a user, and 20 to start one.
Index TileProducts::places_to_visit(const Panel& panel) {
  const Index places = panel.offsets.size() - 1;
  if (panel.users.size() > tile_users) return places;
  std::vector<double> costs{0};  // Of spreading so many tiles, less that of spreading none.
  double of_none = 0;
  for (Tile tile = tile_ending_at(places); tile.end > 0; tile = tile_ending_at(tile.begin)) {
    const double met = panel.offsets[tile.end];
    const double visiting = (met - panel.offsets[tile.begin]) * (2 * met / panel.users.size() + 20);
    of_none += visiting;
    costs.push_back(costs.back() + met + 10.0 * tile.end - visiting);
  }
  const double allowed = 1.04 * (of_none + std::ranges::min(costs)) - of_none;
  while (costs.size() > 1 && costs.back() > allowed) costs.pop_back();
  return places - std::min<std::size_t>(places, (costs.size() - 1) * tile_rows);
}

void TileProducts::list_by_user(Panel& panel) {
  const Index places = places_to_visit(panel);
  const std::size_t entries = panel.offsets[places];
  const std::vector<Offset> offsets(panel.offsets.begin(), panel.offsets.begin() + places + 1);
  const std::vector<Index> columns(panel.columns.begin(), panel.columns.begin() + entries);
  panel.by_user = transpose({places, static_cast<Index>(panel.users.size()), offsets, columns,
                             std::span(panel.values).first(entries)},
                            {.threads = 1});
}

// An entry takes 6 bytes and a share of the offsets. It takes 8 more if its user has too few items
// for a panel that fits a tile, or its item too few users for its tile to be spread.
double TileProducts::bytes_per_entry(std::span<const Index> user_sizes,
                                     std::span<const Index> item_sizes) {
  const auto share_below = [](std::span<const Index> sizes, double bound) {
    double below = 0;
    double all = 1;
    for (const Index size : sizes) {
      below += size < bound ? size : 0;
      all += size;
    }
    return below / all;
  };
  const double of_users = share_below(user_sizes, 8.0 * item_sizes.size() / tile_users);
  const double of_items = share_below(item_sizes, user_sizes.size() / 96.0);
  return 6.5 + 8 * (1 - (1 - of_users) * (1 - of_items));
}

double TileProducts::bytes_of_workspace() const {
  return 1.0 * places_.items.size() * tile_rows * kernels::sum_count(formula_) * sizeof(float);
}

void TileProducts::score(Tile tile, Workspace& workspace, std::span<float> scores) const {
  workspace.sums.assign(scores.size() * kernels::sum_count(formula_), 0);
  for (const Panel& panel : panels_) {
    if (tile.end > panel.by_user.columns) {
      add_dense(tile, panel, workspace);
    } else {
      add_sparse(tile, panel, workspace);
    }
  }
  kernels::score_sums(formula_, support_, workspace.sums, scores);
}

void TileProducts::add_dense(Tile tile, const Panel& panel, Workspace& workspace) const {
  workspace.tile.assign(panel.users.size() * tile_rows, kernels::missing(formula_));
  for (Index place = tile.begin; place < tile.end; ++place) {
    for (std::size_t at = panel.offsets[place]; at < panel.offsets[place + 1]; ++at)
      workspace.tile[panel.columns[at] * tile_rows + place - tile.begin] = panel.values[at];
  }
  kernels::add_rows_to_tile(formula_,
                            {panel.offsets.data(), panel.columns.data(), panel.values.data()},
                            workspace.tile.data(), workspace.sums);
}

void TileProducts::add_sparse(Tile tile, const Panel& panel, Workspace& workspace) const {
  for (Index place = tile.begin; place < tile.end; ++place) {
    const std::size_t begin = panel.offsets[place];
    const std::span<kernels::SparseTerm> terms =
        room_in(workspace.terms, panel.offsets[place + 1] - begin);
    for (std::size_t i = 0; i < terms.size(); ++i)
      terms[i] = {panel.values[begin + i], panel.by_user.row(panel.columns[begin + i])};
    kernels::add_terms_to_tile(formula_, terms, place, place - tile.begin, workspace.sums);
  }
}

}  // namespace sparserec
