#include "similarity/weighting.hpp"

#include <algorithm>
#include <cmath>

#include "base/all_reduce.hpp"
#include "linalg/csr.hpp"

namespace sparserec {
namespace {

using Kind = Measure::Kind;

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

void write_levels(std::span<const float> values, float* levels) {
  std::vector<float> distinct(values.begin(), values.end());
  std::ranges::sort(distinct);
  distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
  std::ranges::transform(values, levels, [&](float value) {
    return std::ranges::lower_bound(distinct, value) - distinct.begin();
  });
}

}  // namespace

Weighting::Weighting(const Measure& measure, Index rows,
                     FunctionRef<std::vector<Index>()> column_sizes,
                     FunctionRef<double()> total_length)
    : measure_(measure) {
  const double count = std::max(rows, 1U);
  if (measure.kind == Kind::bm25) mean_length_ = total_length() / count;
  if (!measure.has_full_norms() || (measure.kind == Kind::cosine && measure.damping == 0)) return;
  column_weights_ = mapped(column_sizes(), [&](Index entries) -> float {
    const double size = std::max(entries, 1U);
    return inverse_frequency(measure.kind, size, count) * std::pow(size, -measure.damping / 2);
  });
}

Weighting Weighting::of_rows(SparseView rows, const Measure& measure, const Context& context) {
  return {measure, rows.rows, [&] { return column_sizes(rows, context); },
          [&] { return length(rows.values); }};
}

Weighting Weighting::of_columns(const Entries& entries, const Measure& measure,
                                const Context& context) {
  const SparseView matrix = entries.pattern();
  const auto total_length = [&] {
    double sum = 0;
    std::vector<float> scratch;
    for (Index r = 0; r < matrix.rows; ++r) sum += length(entries.row(r, scratch).values);
    return sum_over_ranks(context, sum);
  };
  return {measure, matrix.columns, [&] { return all_gather(context, row_sizes(matrix)); },
          total_length};
}

void Weighting::weigh_for_cosine(SparseRow row, float* result) const {
  const auto normalize = [&](const auto& weight) {
    double squares = 0;
    for (std::size_t i = 0; i < row.size(); ++i) squares += weight(i) * weight(i);
    // Over the overlap any factor would do. A power of two keeps squares in range and rounds
    // nothing.
    const double norm = squares > 0 ? std::sqrt(squares) : 1;
    const double factor = measure_.has_full_norms() ? 1 / norm : std::ldexp(1.0, -std::ilogb(norm));
    for (std::size_t i = 0; i < row.size(); ++i) result[i] = static_cast<float>(factor * weight(i));
  };
  if (column_weights_.empty())
    return normalize([&](std::size_t i) -> double { return row.values[i]; });
  const double relative_length = mean_length_ > 0 ? length(row.values) / mean_length_ : 0;
  const double saturation = measure_.k1 * (1 - measure_.b + measure_.b * relative_length);
  normalize([&](std::size_t i) {
    double x = row.values[i];
    if (measure_.kind == Kind::tfidf) x = std::copysign(std::sqrt(std::abs(x)), x);
    if (measure_.kind == Kind::bm25 && x != 0) x /= std::abs(x) + saturation;
    return x * column_weights_[row.indices[i]];
  });
}

void Weighting::weigh(SparseRow row, float* result) const {
  if (measure_.has_full_norms() || measure_.kind == Kind::overlap_cosine) {
    weigh_for_cosine(row, result);
  } else if (measure_.kind == Kind::spearman) {
    write_levels(row.values, result);
  } else if (measure_.kind == Kind::jaccard) {
    std::fill_n(result, row.size(), 1.0F);
  } else if (result != row.values.data()) {
    std::ranges::copy(row.values, result);
  }
}

void Weighting::weigh(SparseView rows, float* result, const Context& context) const {
  for_each_row(rows, context, [&](Index row) { weigh(rows.row(row), result + rows.offsets[row]); });
}

}  // namespace sparserec
