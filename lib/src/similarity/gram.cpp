#include "similarity/gram.hpp"

#include <algorithm>
#include <numeric>

#include "base/memory.hpp"
#include "linalg/csr.hpp"

namespace sparserec {
namespace {

using kernels::tile_rows;

/// The columns of a tile that are dense at once: 256 kB, which stays in the second-level cache.
constexpr std::size_t tile_columns = 2048;

/// How many rows are worth a place in a tile, as far as memory allows.
std::size_t count_heavy(SparseView rows, const Schedule& schedule, const Context& context) {
  // With tiles every row's scores are dense, which pays only if the product is.
  const double total = std::accumulate(schedule.work.begin(), schedule.work.end(), 0.0);
  if (total < 2.0 * rows.rows * rows.rows) return 0;
  double bytes = std::min(std::max(64e6, 2.0 * rows.entries()), memory_limit(context) / 16);
  std::size_t heavy = 0;
  // A tile meets every entry, at about a thirtieth of the cost of meeting one in the sparse
  // product.
  while (heavy < rows.rows && 32 * schedule.work[schedule.order[heavy]] > rows.entries()) {
    bytes -= 1.0 * (rows.rows - heavy) * tile_rows * sizeof(float);
    if (bytes < 0) break;
    heavy += tile_rows;
  }
  return std::min<std::size_t>(heavy, rows.rows);
}

}  // namespace

Gram::Gram(SparseView rows, const Schedule& schedule, kernels::Formula formula,
           const kernels::Support& support, const Context& context)
    : rows_(rows),
      order_(schedule.order),
      place_(rows.rows),
      formula_(formula),
      support_(support),
      heavy_(count_heavy(rows, schedule, context)),
      tile_scores_(block_count(heavy_, tile_rows)) {
  for (Index place = 0; place < rows.rows; ++place) place_[order_[place]] = place;
  PerWorker<TileWorkspace> workspaces(context);
  const auto score_block = [&](Block tile) {
    tile_scores_[tile.number] = score_tile(tile.begin, workspaces.get(tile));
  };
  parallel_for(context, heavy_, tile_rows, score_block, "comparing the fullest rows");
  light_columns_ = heavy_ == 0 ? transpose(rows, context) : transpose(light_rows(context), context);
  light_ = ProductIndex(light_columns_, formula, support, context);
}

// Strides rather than bisection: their loads overlap, and fetch what the kernel reads next.
SparseRow Gram::take_entries_before(std::size_t end_column, Index row, Offset& next) const {
  constexpr Offset stride = 16;
  const Offset begin = next;
  const Offset last = rows_.offsets[row + 1];
  Offset end = end_column == rows_.columns ? last : begin;
  while (end + stride < last && rows_.indices[end + stride] < end_column) end += stride;
  for (const Index column : rows_.indices.subspan(end, std::min(stride, last - end))) {
    end += column < end_column;
  }
  next = end;
  return {rows_.indices.subspan(begin, end - begin), rows_.values.subspan(begin, end - begin)};
}

std::vector<float> Gram::score_tile(std::size_t first, TileWorkspace& workspace) const {
  auto& [tile, sums, next] = workspace;
  const std::span<const Index> others = order_.subspan(first);
  const std::size_t width = tile_rows * kernels::sum_count(formula_);
  sums.assign(others.size() * width, 0);
  next.resize(others.size());
  std::ranges::transform(others, next.begin(), [&](Index row) { return rows_.offsets[row]; });

  for (std::size_t column = 0; column < rows_.columns; column += tile_columns) {
    const std::size_t end = std::min<std::size_t>(column + tile_columns, rows_.columns);
    tile.assign((end - column) * tile_rows, kernels::missing(formula_));
    for (std::size_t r = 0; r < std::min(tile_rows, others.size()); ++r) {
      Offset at = next[r];
      const SparseRow part = take_entries_before(end, others[r], at);
      for (std::size_t i = 0; i < part.size(); ++i) {
        tile[(part.indices[i] - column) * tile_rows + r] = part.values[i];
      }
    }
    for (std::size_t r = 0; r < others.size(); ++r) {
      kernels::add_dense_terms(formula_, take_entries_before(end, others[r], next[r]),
                               {tile.data(), column, end - column},
                               std::span(sums).subspan(r * width, width));
    }
  }
  std::vector<float> scores(others.size() * tile_rows);
  kernels::score_sums(formula_, support_, sums, scores);
  return scores;
}

SparseMatrix Gram::light_rows(const Context& context) const {
  const std::span<const Index> chosen = order_.subspan(heavy_);
  SparseMatrix light{static_cast<Index>(chosen.size()), rows_.columns};
  for (const Index row : chosen)
    light.offsets.push_back(light.offsets.back() + rows_.row_size(row));
  resize_large(light.indices, light.offsets.back(), context);
  resize_large(light.values, light.offsets.back(), context);
  parallel_for(context, light.rows, row_grain(light), [&](Block block) {
    for (std::size_t r = block.begin; r < block.end; ++r) {
      std::ranges::copy(rows_.row(chosen[r]).indices, light.indices.begin() + light.offsets[r]);
      std::ranges::copy(rows_.row(chosen[r]).values, light.values.begin() + light.offsets[r]);
    }
  });
  return light;
}

RowScores Gram::score(Index row, Workspace& workspace) const {
  if (heavy_ == 0) return light_.score(rows_.row(row), workspace.candidates);
  const std::span<float> scores = room_in(workspace.scores, rows_.rows);
  const std::size_t place = place_[row];
  const bool is_heavy = place < heavy_;
  const std::size_t rest = is_heavy ? place / tile_rows * tile_rows : heavy_;

  for (std::size_t first = 0; first < rest; first += tile_rows) {
    const float* kept = &tile_scores_[first / tile_rows][(place - first) * tile_rows];
    for (std::size_t r = 0; r < tile_rows; ++r) scores[order_[first + r]] = kept[r];
  }
  const std::span<const Index> others = order_.subspan(rest);
  if (is_heavy) {
    const float* kept = &tile_scores_[place / tile_rows][place % tile_rows];
    for (std::size_t r = 0; r < others.size(); ++r) scores[others[r]] = kept[r * tile_rows];
  } else {
    const RowScores light = light_.score(rows_.row(row), workspace.candidates);
    if (light.values.size() < others.size()) {
      for (const Index other : others) scores[other] = kernels::no_overlap;
    }
    for (std::size_t i = 0; i < light.values.size(); ++i) {
      scores[others[light.row(i)]] = light.values[i];
    }
  }
  return {scores};
}

}  // namespace sparserec
