#include "similarity/product.hpp"

#include <algorithm>
#include <numeric>

#include "base/memory.hpp"
#include "linalg/csr.hpp"

namespace sparserec {
namespace {

using kernels::tile_rows;

std::size_t whole_tiles(std::size_t rows) { return block_count(rows, tile_rows) * tile_rows; }

}  // namespace

void RowScores::exclude(Index row) const {
  const std::size_t at = rows.empty() ? row : std::ranges::find(rows, row) - rows.begin();
  if (at < values.size()) values[at] = kernels::no_overlap;
}

Offset Candidates::take_terms(SparseRow query, SparseView columns) {
  terms.clear();
  is_listed = false;
  Offset work = 0;
  for (std::size_t i = 0; i < query.size(); ++i) {
    work += terms.emplace_back(kernels::SparseTerm{query.values[i], columns.row(query.indices[i])})
                .y.size();
  }
  count = columns.columns;
  return work;
}

ProductIndex::ProductIndex(SparseView columns, kernels::Formula formula,
                           const kernels::Support& support, const Context& context)
    : columns_(columns), formula_(formula), support_(support) {
  for (Index column = 0; column < columns.rows; ++column) {
    if (is_dense(columns.row_size(column), columns.columns)) dense_columns_.push_back(column);
  }
  const std::size_t width = dense_columns_.size();
  const std::size_t cells = whole_tiles(columns.columns) * width;
  require_memory(context, 1.0 * cells * sizeof(float), "comparing rows");
  tiles_.assign(cells, kernels::missing(formula));
  parallel_each(context, width, 4, [&](std::size_t c) {
    const SparseRow column = columns.row(dense_columns_[c]);
    for (std::size_t i = 0; i < column.size(); ++i) {
      const Index row = column.indices[i];
      tiles_[(row / tile_rows * width + c) * tile_rows + row % tile_rows] = column.values[i];
    }
  });
}

void ProductIndex::separate_dense_terms(SparseRow query, Candidates& candidates) const {
  candidates.dense_columns.clear();
  candidates.dense_values.clear();
  std::size_t sparse = 0;
  auto dense = dense_columns_.begin();
  for (std::size_t i = 0; i < query.size(); ++i) {
    const kernels::SparseTerm term = candidates.terms[i];
    if (is_dense(term.y.size(), columns_.columns)) {
      dense = std::lower_bound(dense, dense_columns_.end(), query.indices[i]);
      candidates.dense_columns.push_back(dense - dense_columns_.begin());
      candidates.dense_values.push_back(term.x);
    } else {
      candidates.terms[sparse++] = term;
    }
  }
  candidates.terms.resize(sparse);
}

std::span<float> ProductIndex::sum_for_all(SparseRow query, Candidates& candidates) const {
  separate_dense_terms(query, candidates);
  const std::span<float> sums =
      room_in(candidates.sums, whole_tiles(candidates.count) * kernels::sum_count(formula_));
  std::ranges::fill(sums, 0.0F);
  kernels::add_dense_terms(formula_, {candidates.dense_columns, candidates.dense_values},
                           {tiles_.data(), dense_columns_.size()}, sums);
  kernels::add_sparse_terms(formula_, candidates.terms, sums);
  return sums;
}

std::span<float> ProductIndex::sum_for_few(Offset work, Candidates& candidates) const {
  const std::size_t width = kernels::sum_count(formula_);
  const std::span<float> sums = room_in(candidates.sums, whole_tiles(work) * width);
  candidates.count = work;
  candidates.is_listed = true;
  kernels::gather_sparse_terms(formula_, candidates.terms,
                               room_in(candidates.blank, columns_.columns * width).data(),
                               room_in(candidates.rows, work).data(), sums.data());
  return sums;
}

RowScores ProductIndex::score(SparseRow query, Candidates& candidates) const {
  const Offset work = candidates.take_terms(query, columns_);
  const std::span<float> sums = is_dense(work, columns_.columns) ? sum_for_all(query, candidates)
                                                                 : sum_for_few(work, candidates);
  kernels::score_sums(formula_, support_, sums,
                      room_in(candidates.scores, whole_tiles(candidates.count)));
  return candidates.result();
}

Schedule::Schedule(SparseView left, std::span<const Index> right_sizes, Index columns,
                   const Context& context)
    : width(columns), work(left.rows) {
  for_each_row(left, context, [&](Index row) {
    Offset sum = 0;
    for (const Index column : left.row(row).indices) sum += right_sizes[column];
    work[row] = sum;
  });
  // Neighbouring rows often share their columns, so only those that could hold up the end move.
  const Offset heavy = std::reduce(work.begin(), work.end()) / 4096;
  order = descending_order(mapped(work, [&](Offset terms) { return terms > heavy ? terms : 0; }));
}

void Schedule::require_room(TopK top, const Context& context) const {
  double entries = 0;
  for (const Offset terms : work) entries += std::min<Offset>({terms, top.count, width});
  // Each entry is held twice, in its block's part and in the result.
  require_memory(context, 2 * entries * (sizeof(Index) + sizeof(float)), "storing the neighbours");
}

SparseMatrix Schedule::select(TopK top, const Context& context,
                              FunctionRef<RowScores(Index, Block)> score) const {
  PerWorker<Selector> selectors(context);
  const auto best_of = [&](Index row, Block block) {
    const RowScores scores = score(row, block);
    scores.exclude(row);
    return selectors.get(block, top).select(scores.values, scores.rows);
  };
  return compute_rows(order.size(), width, order, context, best_of, "finding neighbours");
}

SparseMatrix top_k_product(SparseView left, SparseView right, TopK top, const Context& context,
                           Rescore rescore) {
  const Schedule schedule(left, row_sizes(right), right.columns, context);
  const ProductIndex index(right, kernels::Formula::dot, kernels::plain_product, context);
  return top_k_product(left, index, schedule, top, context, rescore);
}

SparseMatrix top_k_product(SparseView left, const ProductIndex& right, const Schedule& schedule,
                           TopK top, const Context& context, Rescore rescore) {
  PerWorker<Candidates> scratch(context);
  return schedule.select(top, context, [&](Index row, Block block) {
    const RowScores scores = right.score(left.row(row), scratch.get(block));
    rescore(row, scores);
    return scores;
  });
}

}  // namespace sparserec
