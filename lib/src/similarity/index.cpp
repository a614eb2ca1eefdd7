#include "similarity/index.hpp"

#include <algorithm>
#include <cmath>

#include "base/memory.hpp"
#include "linalg/csr.hpp"

namespace sparserec {
namespace {

using Kind = Measure::Kind;
using kernels::Formula;

double length(std::span<const float> values) {
  double sum = 0;
  for (const float value : values) sum += std::abs(value);
  return sum;
}

/// Of a column with `size` entries among `rows` rows.
double inverse_frequency(Kind kind, double size, double rows) {
  if (kind == Kind::tfidf) return std::log(1 + rows / size);
  if (kind == Kind::bm25) return std::log(1 + (rows - size + 0.5) / (size + 0.5));
  return 1;
}

Formula formula_of(const Measure& measure) {
  if (measure.kind == Kind::overlap_cosine) return Formula::cosine;
  if (measure.kind == Kind::euclidean) return Formula::euclidean;
  if (measure.kind == Kind::msd) return Formula::msd;
  const bool needs_count = measure.support.shrinkage > 0 || measure.support.min_overlap > 1;
  return needs_count ? Formula::counted_dot : Formula::dot;
}

}  // namespace

SimilarityIndex::SimilarityIndex(SparseView rows, SparseView columns, const Measure& measure,
                                 const Context& context)
    : rows_(rows), columns_(columns), measure_(measure) {
  require_memory(context, 1.0 * rows.entries() * sizeof(float), "comparing rows");
  weigh_columns(context);
  if (measure.kind == Kind::bm25) mean_length_ = length(rows.values) / std::max(rows.rows, 1U);
  weighted_ = measure.kind == Kind::spearman
                  ? transpose(rows.with_values(value_levels(rows, context)), context).values
                  : weigh_entries(context);
  columns_.values = weighted_;
  if (measure.kind != Kind::pearson && measure.kind != Kind::spearman) {
    product_ = ProductIndex(columns_, context);
  }
}

void SimilarityIndex::weigh_columns(const Context& context) {
  column_weights_.assign(columns_.rows, 1);
  if (!measure_.has_full_norms()) return;
  parallel_for(context, columns_.rows, 4096, [&](Block block) {
    for (Index column = block.begin; column < block.end; ++column) {
      const double size = std::max<std::size_t>(columns_.row_size(column), 1);
      column_weights_[column] = inverse_frequency(measure_.kind, size, std::max(rows_.rows, 1U)) *
                                std::pow(size, -measure_.damping / 2);
    }
  });
}

inline double SimilarityIndex::weigh(float value, Index column, RowScale scale) const {
  if (measure_.kind == Kind::jaccard) return 1;
  double weight = value;
  if (measure_.kind == Kind::tfidf) weight = std::copysign(std::sqrt(std::abs(weight)), weight);
  if (measure_.kind == Kind::bm25 && value != 0) weight /= std::abs(weight) + scale.saturation;
  return weight * column_weights_[column] * scale.factor;
}

SimilarityIndex::RowScale SimilarityIndex::row_scale(SparseRow row) const {
  RowScale scale;
  if (!measure_.has_full_norms() && measure_.kind != Kind::overlap_cosine) return scale;
  if (mean_length_ > 0) {
    const double relative_length = length(row.values) / mean_length_;
    scale.saturation = measure_.k1 * (1 - measure_.b + measure_.b * relative_length);
  }
  double squares = 0;
  for (std::size_t i = 0; i < row.size(); ++i) {
    const double weight = weigh(row.values[i], row.indices[i], scale);
    squares += weight * weight;
  }
  if (squares == 0) return scale;
  // Over the overlap any factor would do. A power of two keeps squares in range and rounds nothing.
  const double norm = std::sqrt(squares);
  scale.factor = measure_.has_full_norms() ? 1 / norm : std::ldexp(1.0, -std::ilogb(norm));
  return scale;
}

std::vector<float> SimilarityIndex::weigh_entries(const Context& context) const {
  std::vector<RowScale> scales(rows_.rows);
  parallel_for(context, rows_.rows, row_grain(rows_), [&](Block block) {
    for (Index row = block.begin; row < block.end; ++row) scales[row] = row_scale(rows_.row(row));
  });
  return map_values(columns_, context, [&](Index column, Index row, float value) {
    return weigh(value, column, scales[row]);
  });
}

// The product of two rows of ones is the size of their overlap.
RowScores SimilarityIndex::jaccard(SparseRow query, Candidates& candidates) const {
  const RowScores scores = product_.score(query, Formula::dot, {}, candidates);
  const kernels::Support& support = measure_.support;
  for (std::size_t i = 0; i < scores.values.size(); ++i) {
    const float n = scores.values[i];
    const float either = static_cast<float>(query.size() + rows_.row_size(scores.row(i))) - n;
    const float score = n / either * (n / (n + support.shrinkage));
    scores.values[i] = n >= support.min_overlap ? score : kernels::no_overlap;
  }
  return scores;
}

RowScores SimilarityIndex::compare(SparseRow row, Workspace& workspace) const {
  Candidates& candidates = workspace.candidates;
  if (measure_.kind == Kind::pearson || measure_.kind == Kind::spearman) {
    candidates.find(row, columns_);
    return measure_.kind == Kind::pearson
               ? workspace.correlator.pearson(candidates, measure_.support)
               : workspace.correlator.spearman(candidates, measure_.support);
  }
  const RowScale scale = row_scale(row);
  workspace.query.resize(row.size());
  for (std::size_t i = 0; i < row.size(); ++i) {
    workspace.query[i] = static_cast<float>(weigh(row.values[i], row.indices[i], scale));
  }
  const SparseRow query{row.indices, workspace.query};
  if (measure_.kind == Kind::jaccard) return jaccard(query, candidates);

  const Formula formula = formula_of(measure_);
  const RowScores scores = product_.score(query, formula, measure_.support, candidates);
  if (formula == Formula::dot) {
    for (float& score : scores.values) score = score > 1 ? 1 : score;  // Rounding can pass 1.
  }
  return scores;
}

SparseMatrix SimilarityIndex::neighbors(TopK top, const Context& context) const {
  PerWorker<Workspace> workspaces(context);
  return select_for_each_row(rows_, columns_, top, context, [&](Index row, Block block) {
    return compare(rows_.row(row), workspaces.get(block));
  });
}

SparseMatrix column_neighbors(SparseView matrix, const Measure& measure, TopK top,
                              const Context& context) {
  const SparseMatrix columns = transpose(matrix, context);
  return SimilarityIndex(columns, matrix, measure, context).neighbors(top, context);
}

}  // namespace sparserec
