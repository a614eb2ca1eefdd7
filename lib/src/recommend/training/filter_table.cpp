#include "recommend/training/filter_table.hpp"

#include <algorithm>
#include <utility>

#include "base/loops.hpp"
#include "kernels/products.hpp"
#include "similarity/neighborhoods.hpp"

namespace sparserec {
namespace {

/// (g(x) − g(0)) / x
double chord_slope(std::span<const double> g, double x) {
  double slope = 0;
  for (std::size_t power = g.size(); power-- > 1;) slope = slope * x + g[power];
  return slope;
}

/// panel(i, j) += Σ_k gain(j, k) V_jk W_ik
template <class Gain>
void add_low_rank(MatrixView v, MatrixView w, const Gain& gain, const Neighborhood& around,
                  MatrixRef panel) {
  Matrix of_members(v.columns, panel.columns);
  for (std::size_t m = 0; m < panel.columns; ++m) {
    const Index member = around.members[m];
    for (std::size_t k = 0; k < v.columns; ++k) of_members(k, m) = gain(member, k) * v(member, k);
  }
  Matrix gathered(48, w.columns);
  for (std::size_t first = 0; first < panel.rows; first += gathered.rows()) {
    const std::size_t count = std::min(gathered.rows(), panel.rows - first);
    for (std::size_t r = 0; r < count; ++r)
      std::ranges::copy(w.row(around.items[first + r]), gathered.row(r).begin());
    kernels::multiply(gathered.view().row_range(0, count), of_members,
                      panel.row_range(first, first + count), Update::add);
  }
}

}  // namespace

SparseMatrix filter_table(GraphFilter filter, std::span<const double> singular_values,
                          std::size_t stored, const Context& context) {
  // The line meets g within the eigenvalues that are left, most of which lie well below their top.
  const double least = singular_values.empty() ? 0 : singular_values.back();
  const auto slope = static_cast<float>(chord_slope(filter.polynomial, 0.7 * least * least));
  const std::vector<float> curvatures = mapped(singular_values, [&](double value) -> float {
    return value * value * (chord_slope(filter.polynomial, value * value) - slope);
  });
  const std::span<const float> scales = filter.scales;
  const auto projection = [&](Index item, std::size_t /*k*/) {
    return filter.history_scales[item] * scales[item];
  };
  const bool has_both = filter.item_vectors.rows() > 0;
  const auto along_v = [&](Index item, std::size_t k) {
    return curvatures[k] + (has_both ? 0 : projection(item, k));
  };

  const auto weights_of = [&](const Neighborhood& around) {
    Matrix panel = around.products;
    for (std::size_t at = 0; at < panel.rows(); ++at) {
      for (float& weight : panel.row(at)) weight *= slope;
    }
    const MatrixView v = filter.history_vectors;
    add_low_rank(v, v, along_v, around, panel);
    if (has_both) add_low_rank(v, filter.item_vectors, projection, around, panel);
    const auto sources = mapped(around.members, [&](Index member) { return 1 / scales[member]; });
    for (std::size_t at = 0; at < panel.rows(); ++at) {
      const float target = scales[around.items[at]];
      for (std::size_t m = 0; m < sources.size(); ++m) panel(at, m) *= sources[m] * target;
    }
    return panel;
  };
  return local_table({std::move(filter.by_user), std::move(filter.by_item)}, stored, scales,
                     context, weights_of);
}

}  // namespace sparserec
