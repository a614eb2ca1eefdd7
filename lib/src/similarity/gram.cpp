#include "similarity/gram.hpp"

#include <algorithm>
#include <numeric>

#include "base/memory.hpp"
#include "linalg/csr.hpp"
#include "similarity/running_best.hpp"

namespace sparserec {
namespace {

using kernels::tile_rows;

/// The columns of a tile that may be dense at once: 256 kB, which stays in the second-level cache.
constexpr std::size_t tile_columns = 2048;

struct Panel {
  std::span<const Index> columns;
  SparseMatrix rows;  ///< Its column c is columns[c].
};

/// A tile's rows, by their places in the order.
struct Tile {
  Index begin = 0;
  Index end = 0;
};

class TileScorer {
 public:
  struct Workspace {
    Buffer<float> tile;
    Buffer<float> sums;
    Buffer<float> scores;
    std::vector<float> transposed;
    std::vector<kernels::SparseTerm> terms;
  };

  TileScorer(SparseMatrix rows, std::span<const Index> order, kernels::Formula formula,
             const kernels::Support& support, const Context& context)
      : formula_(formula), support_(support), by_column_(transpose(rows, order, context)) {
    rows = {};
    cut_panels();
    parallel_for(context, panels_.size(), 1, [&](Block block) {
      Panel& panel = panels_[block.number];
      panel.rows = transpose(by_column_, panel.columns, context);
    });
  }

  /// For each place below the tile's end, its scores with the heavier ones of the tile's rows.
  std::span<float> score(Tile tile, Workspace& workspace) const {
    workspace.sums.assign(tile.end * tile_rows * kernels::sum_count(formula_), 0);
    for (const Panel& panel : panels_) {
      if (is_worth_spreading(tile, panel.rows)) {
        add_dense(tile, panel.rows, workspace);
      } else {
        add_sparse(tile, panel, workspace);
      }
    }
    const std::span<float> scores = room_in(workspace.scores, tile.end * tile_rows);
    kernels::score_sums(formula_, support_, workspace.sums, scores);
    return scores;
  }

 private:
  /// A panel has an offset for every row. So it takes up to 128 entries a row while it fits a tile,
  /// and grows wider only to reach 8.
  void cut_panels() {
    const std::vector<Index> sizes = row_sizes(by_column_);
    fullest_first_ = descending_order(sizes);
    const Offset rows = by_column_.columns;
    for (std::span<const Index> rest = fullest_first_; !rest.empty();) {
      std::size_t width = 0;
      for (Offset entries = 0;
           width < rest.size() && entries < (width < tile_columns ? 128 : 8) * rows;) {
        entries += sizes[rest[width++]];
      }
      panels_.push_back({rest.first(width)});
      rest = rest.subspan(width);
    }
  }

  /// Measured costs, in entries that stream past a dense tile: 10 to start a row, 2 to visit an
  /// entry of a column, and 20 to start a column.
  static bool is_worth_spreading(Tile tile, SparseView panel) {
    const double met = panel.offsets[tile.end];
    const double own = met - panel.offsets[tile.begin];
    return panel.columns <= tile_columns &&
           met + 10.0 * tile.end < own * (2 * met / panel.columns + 20);
  }

  void add_dense(Tile tile, SparseView panel, Workspace& workspace) const {
    workspace.tile.assign(panel.columns * tile_rows, kernels::missing(formula_));
    for (Index place = tile.begin; place < tile.end; ++place) {
      const SparseRow row = panel.row(place);
      for (std::size_t i = 0; i < row.size(); ++i) {
        workspace.tile[row.indices[i] * tile_rows + place - tile.begin] = row.values[i];
      }
    }
    kernels::add_rows_to_tile(formula_, panel, workspace.tile.data(), workspace.sums);
  }

  void add_sparse(Tile tile, const Panel& panel, Workspace& workspace) const {
    for (Index place = tile.begin; place < tile.end; ++place) {
      const SparseRow row = panel.rows.row(place);
      const std::span<kernels::SparseTerm> terms = room_in(workspace.terms, row.size());
      for (std::size_t i = 0; i < row.size(); ++i) {
        terms[i] = {row.values[i], by_column_.row(panel.columns[row.indices[i]])};
      }
      kernels::add_terms_to_tile(formula_, terms, place, place - tile.begin, workspace.sums);
    }
  }

  kernels::Formula formula_;
  kernels::Support support_;
  SparseMatrix by_column_;  // Its indices are places.
  std::vector<Index> fullest_first_;
  std::vector<Panel> panels_;
};

bool is_dense_gram(double rows, double multiplications) {
  return multiplications > 2 * rows * rows;
}

/// Each thread holds a tile's sums and scores for every row.
double bytes_of_thread(double rows, kernels::Formula formula) {
  return rows * tile_rows * (kernels::sum_count(formula) + 2) * sizeof(float);
}

Context with_affordable_threads(Context context, Index rows, kernels::Formula formula) {
  const double bytes = bytes_of_thread(rows, formula);
  require_memory(context, bytes, "comparing rows");
  const double most = worker_count(context);
  context.threads = static_cast<int>(std::clamp(memory_left(context) / 4 / bytes, 1.0, most));
  return context;
}

}  // namespace

bool has_dense_gram(const Schedule& schedule) {
  return is_dense_gram(schedule.work.size(),
                       std::accumulate(schedule.work.begin(), schedule.work.end(), 0.0));
}

double gram_memory(double rows, double multiplications, std::size_t kept, const Context& context) {
  if (!is_dense_gram(rows, multiplications)) return 0;
  const double one = bytes_of_thread(rows, kernels::Formula::counted_dot);
  const double threads = std::clamp(memory_left(context) / 4, one, one * worker_count(context));
  const double count = std::min<double>(kept, rows);
  const double held = std::min<double>(Selector::capacity(count), rows) + count;
  return threads + sparse_bytes(rows, held * rows) + sizeof(Selector) * rows;
}

SparseMatrix top_k_gram(SparseMatrix rows, const Schedule& schedule, kernels::Formula formula,
                        const kernels::Support& support, TopK top, const Context& context,
                        Rescore rescore) {
  const std::vector<Index> order(schedule.order.rbegin(), schedule.order.rend());
  const Context limited = with_affordable_threads(context, rows.rows, formula);
  const TileScorer scorer(std::move(rows), order, formula, support, context);
  RunningBest best(order, top, context);
  PerWorker<TileScorer::Workspace> workspaces(limited);
  const auto take_tile = [&](Block block) {
    const Tile tile{static_cast<Index>(order.size() - block.end),
                    static_cast<Index>(order.size() - block.begin)};
    const std::span<float> scores = scorer.score(tile, workspaces.get(block));
    const auto own = std::span(order).subspan(tile.begin, block.size());
    for (Index place = 0; place < tile.end; ++place) {
      rescore(order[place], {scores.subspan(place * tile_rows, own.size()), own});
    }
    best.offer_tile(tile.begin, scores, workspaces.get(block).transposed);
  };
  parallel_for(limited, order.size(), tile_rows, take_tile, "finding neighbours");
  return std::move(best).finish(context);
}

}  // namespace sparserec
