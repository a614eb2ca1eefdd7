#include "recommend/training/gibbs/row_prior.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "kernels/sparse_row.hpp"
#include "kernels/vector.hpp"
#include "linalg/csr.hpp"
#include "linalg/products.hpp"
#include "linalg/rows.hpp"
#include "linalg/spectrum.hpp"

namespace sparserec::gibbs {
namespace {

/// Σ A_ij B_ij
double inner_product(const SmallMatrix& a, const SmallMatrix& b) {
  double sum = 0;
  for (std::size_t i = 0; i < a.rows(); ++i) {
    for (std::size_t j = 0; j < a.columns(); ++j) sum += a(i, j) * b(i, j);
  }
  return sum;
}

Matrix difference(MatrixView a, MatrixView b, const Context& context) {
  Matrix result(a.rows, a.columns);
  for_each_row(a.rows, context, [&](std::size_t row) {
    std::ranges::transform(a.row(row), b.row(row), result.row(row).begin(), std::minus());
  });
  return result;
}

}  // namespace

RowPrior::RowPrior(Features features, std::size_t width, double variance)
    : features_(std::move(features)),
      variance_(variance),
      means_(features_.rows_with.columns, width),
      links_(features_.rows_with.rows, width),
      precision_(plus_identity({width, width}, 1 / variance)),
      link_precision_(precision_),
      group_precisions_(features_.group_ends.size(), 10) {
  group_precisions_[0] = 1;
  for (const Index size : column_sizes(features_.rows_with, {.threads = 1})) rows_ += size > 0;
  for (Index feature = 0; feature < links_.rows(); ++feature) {
    const std::span<const float> values = features_.rows_with.row(feature).values;
    if (values.empty()) continue;
    const auto group = std::ranges::upper_bound(features_.group_ends, feature);
    used_.push_back({feature, static_cast<Index>(group - features_.group_ends.begin()),
                     kernels::dot(values, values)});
  }
}

SmallMatrix RowPrior::draw_precision(const SmallMatrix& scatter, double count,
                                     Random& random) const {
  const double prior_count = static_cast<double>(scatter.rows()) + 2;
  return draw_wishart(plus_identity(scatter, prior_count * variance_ * 0.5), prior_count + count,
                      random);
}

void RowPrior::draw_precisions(MatrixView vectors, Random random, const Context& context) {
  precision_ =
      draw_precision(scatter_matrix(difference(vectors, means_, context), context), rows_, random);

  const std::vector<Index>& ends = features_.group_ends;
  std::vector<Precision> groups(ends.size(), {.count = 2, .squares = 0.02});
  for (const Feature& feature : used_) groups[feature.group].count += vectors.columns;
  SmallMatrix total = scatter_matrix(links().row_range(0, ends[0]), context);
  for (std::size_t g = 1; g < groups.size(); ++g) {
    const SmallMatrix scatter = scatter_matrix(links().row_range(ends[g - 1], ends[g]), context);
    groups[g].squares += inner_product(scatter, link_precision_);
    group_precisions_[g] = groups[g].draw(random);
    total += group_precisions_[g] * scatter;
  }
  link_precision_ = draw_precision(total, static_cast<double>(used_.size()), random);
}

// In the basis T with TᵀΛ⁻¹T = I and TᵀΩ⁻¹T diagonal, each column of the links is a ridge
// regression of its own, with noise of variance 1.
void RowPrior::draw_links(MatrixView vectors, Overrelaxation relaxation, Random random,
                          const Context& context) {
  const Spectrum spectrum(precision_);
  const SmallMatrix inverse_root = spectrum.power(-0.5);
  const Spectrum penalties(congruent(link_precision_, inverse_root));
  const SmallMatrix basis = spectrum.power(0.5) * penalties.vectors;
  const SmallMatrix inverse_basis = transposed(penalties.vectors) * inverse_root;

  Matrix errors = product(difference(vectors, means_, context), basis, context);
  Matrix links = product(links_, basis, context);
  // A fixed order would crawl along the direction that all the features share.
  random.shuffle(std::span(used_));
  parallel_for(context, vectors.columns, line_floats, [&](Block columns) {
    const MatrixRef shared = column_range(errors.ref(), columns.begin, columns.end);
    // A copy, so that no other thread writes to the neighbouring cache lines.
    Matrix own = converted<float>(shared);
    draw_stripe(std::span(penalties.values).subspan(columns.begin), relaxation,
                random.at(columns.number), own,
                column_range(links.ref(), columns.begin, columns.end));
    copy_rows(own.view(), shared);
  });
  links_ = product(links, inverse_basis, context);
  means_ = difference(vectors, product(errors, inverse_basis, context), context);
}

// With s = Σ_r f_rj² and a = s + penalty, w_j ~ N((Σ_r f_rj e_r + s w_j) / a, 1 / a).
void RowPrior::draw_stripe(std::span<const double> penalties, Overrelaxation relaxation,
                           Random random, MatrixRef errors, MatrixRef links) const {
  Matrix projections(1, links.columns);
  std::vector<float> noise(links.columns);
  std::vector<float> change(line_floats);
  for (const Feature& feature : used_) {
    kernels::multiply(features_.rows_with, feature.number, errors, projections);
    fill_normal(noise, random);
    const std::span<float> link = links.row(feature.number);
    for (std::size_t k = 0; k < links.columns; ++k) {
      const auto penalty = static_cast<float>(group_precisions_[feature.group] * penalties[k]);
      const float variance = 1 / (feature.squares + penalty);
      const float mean = (projections(0, k) + feature.squares * link[k]) * variance;
      change[k] = relaxation.step(link[k], mean, noise[k] * std::sqrt(variance)) - link[k];
      link[k] += change[k];
    }
    kernels::subtract_outer(features_.rows_with.row(feature.number), change, errors);
  }
}

}  // namespace sparserec::gibbs
