#include "similarity/index.hpp"

#include "base/memory.hpp"
#include "linalg/csr.hpp"
#include "similarity/gram.hpp"

namespace sparserec {
namespace {

using Kind = Measure::Kind;
using kernels::Formula;

bool is_correlation(const Measure& measure) {
  return measure.kind == Kind::pearson || measure.kind == Kind::spearman;
}

Formula formula_of(const Measure& measure) {
  if (measure.kind == Kind::overlap_cosine) return Formula::cosine;
  if (measure.kind == Kind::euclidean) return Formula::euclidean;
  if (measure.kind == Kind::msd) return Formula::msd;
  const bool needs_count = measure.support.shrinkage > 0 || measure.support.min_overlap > 1;
  return needs_count && measure.kind != Kind::jaccard ? Formula::counted_dot : Formula::dot;
}

/// Jaccard multiplies rows of ones, which counts their overlap, and weighs its support later.
kernels::Support support_of(const Measure& measure) {
  return measure.kind == Kind::jaccard ? kernels::plain_product : measure.support;
}

/// Turns the scores of a measure's formula, for a row of `size` entries, into similarities.
RowScores finish(const Measure& measure, std::size_t size, std::span<const Offset> row_offsets,
                 RowScores scores) {
  if (measure.kind != Kind::jaccard) return scores;
  for (std::size_t i = 0; i < scores.values.size(); ++i) {
    const float n = scores.values[i];
    const float sizes = size + row_offsets[scores.row(i) + 1] - row_offsets[scores.row(i)];
    const float score = n / (sizes - n) * (n / (n + measure.support.shrinkage));
    scores.values[i] = n >= measure.support.min_overlap ? score : kernels::no_overlap;
  }
  return scores;
}

}  // namespace

SimilarityIndex::SimilarityIndex(SparseView rows, const Measure& measure, const Context& context)
    : measure_(measure),
      weighting_(rows, measure, context),
      row_offsets_(rows.offsets.begin(), rows.offsets.end()) {
  require_memory(context, 12.0 * rows.entries(), "comparing rows");
  std::vector<float> weighted = large_vector<float>(rows.entries(), context);
  weighting_.weigh(rows, weighted.data(), context);
  columns_ = transpose(rows.with_values(weighted), context);
  if (!is_correlation(measure))
    product_ = ProductIndex(columns_, formula_of(measure), support_of(measure), context);
}

RowScores SimilarityIndex::compare(SparseRow row, Workspace& workspace) const {
  const std::span<float> weighted = room_in(workspace.query, row.size());
  weighting_.weigh(row, weighted.data());
  row.values = weighted;
  if (!is_correlation(measure_)) {
    return finish(measure_, row.size(), row_offsets_, product_.score(row, workspace.candidates));
  }
  return measure_.kind == Kind::pearson
             ? workspace.correlator.pearson(row, columns_, measure_.support)
             : workspace.correlator.spearman(row, columns_, measure_.support);
}

SparseMatrix row_neighbors(SparseMatrix rows, const Measure& measure, TopK top,
                           const Context& context) {
  const Schedule schedule(rows, column_sizes(rows, context), rows.rows, context);
  if (is_correlation(measure)) {
    const SimilarityIndex index(rows, measure, context);
    PerWorker<SimilarityIndex::Workspace> workspaces(context);
    return schedule.select(top, context, [&](Index row, Block block) {
      return index.compare(rows.row(row), workspaces.get(block));
    });
  }
  Weighting(rows, measure, context).weigh(rows, rows.values.data(), context);
  const std::vector<Offset> offsets = rows.offsets;
  const auto finish_row = [&](Index row, RowScores scores) {
    finish(measure, offsets[row + 1] - offsets[row], offsets, scores);
  };
  if (has_dense_gram(schedule)) {
    return top_k_gram(std::move(rows), schedule, formula_of(measure), support_of(measure), top,
                      context, finish_row);
  }
  const SparseMatrix columns = transpose(rows, context);
  const ProductIndex index(columns, formula_of(measure), support_of(measure), context);
  return top_k_product(rows, index, schedule, top, context, finish_row);
}

}  // namespace sparserec
