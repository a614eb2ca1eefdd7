#include "similarity/index.hpp"

#include "base/memory.hpp"
#include "linalg/csr.hpp"

namespace sparserec {

using Kind = Measure::Kind;
using kernels::Formula;

Formula formula_of(const Measure& measure) {
  if (measure.kind == Kind::overlap_cosine) return Formula::cosine;
  if (measure.kind == Kind::euclidean) return Formula::euclidean;
  if (measure.kind == Kind::msd) return Formula::msd;
  const bool needs_count = measure.support.shrinkage > 0 || measure.support.min_overlap > 1;
  return needs_count && measure.kind != Kind::jaccard ? Formula::counted_dot : Formula::dot;
}

// Jaccard multiplies rows of ones, which counts their overlap, and weighs its support later.
kernels::Support support_of(const Measure& measure) {
  return measure.kind == Kind::jaccard ? kernels::plain_product : measure.support;
}

RowScores finish_scores(const Measure& measure, std::size_t size, std::span<const Index> row_sizes,
                        RowScores scores) {
  if (measure.kind != Kind::jaccard) return scores;
  for (std::size_t i = 0; i < scores.values.size(); ++i) {
    const float n = scores.values[i];
    const float sizes = size + row_sizes[scores.row(i)];
    const float score = n / (sizes - n) * (n / (n + measure.support.shrinkage));
    scores.values[i] = n >= measure.support.min_overlap ? score : kernels::no_overlap;
  }
  return scores;
}

SimilarityIndex::SimilarityIndex(SparseView rows, const Measure& measure, const Context& context)
    : weighting_(Weighting::of_rows(rows, measure, context)) {
  require_memory(context, 12.0 * rows.entries(), "comparing rows");
  std::vector<float> weighted = large_vector<float>(rows.entries(), context);
  weighting_.weigh(rows, weighted.data(), context);
  index(rows.with_values(weighted), context);
}

SimilarityIndex::SimilarityIndex(SparseView weighted, Weighting weighting, const Context& context)
    : weighting_(std::move(weighting)) {
  index(weighted, context);
}

void SimilarityIndex::index(SparseView weighted, const Context& context) {
  const Measure& measure = weighting_.measure();
  row_sizes_ = row_sizes(weighted);
  columns_ = transpose(weighted, context);
  if (!measure.is_correlation())
    product_ = ProductIndex(columns_, formula_of(measure), support_of(measure), context);
}

RowScores SimilarityIndex::compare(SparseRow row, Workspace& workspace) const {
  const std::span<float> weighted = room_in(workspace.query, row.size());
  weighting_.weigh(row, weighted.data());
  return compare_weighted({row.indices, weighted}, workspace);
}

RowScores SimilarityIndex::compare_weighted(SparseRow weighted, Workspace& workspace) const {
  const Measure& measure = weighting_.measure();
  if (measure.kind == Kind::pearson)
    return workspace.correlator.pearson(weighted, columns_, measure.support);
  if (measure.kind == Kind::spearman)
    return workspace.correlator.spearman(weighted, columns_, measure.support);
  return finish_scores(measure, weighted.size(), row_sizes_,
                       product_.score(weighted, workspace.candidates));
}

}  // namespace sparserec
