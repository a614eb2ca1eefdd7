#include "recommend/training/implicit_als.hpp"

#include <cmath>
#include <numeric>

#include "base/all_reduce.hpp"
#include "kernels/vector.hpp"
#include "linalg/products.hpp"
#include "linalg/rows.hpp"
#include "linalg/subspace.hpp"

namespace sparserec {
namespace {

/// Σ s_ui^power over the entries.
double sum_scores(const Factors& factors, SparseView entries, int power, const Context& context) {
  return sum_over_rows(entries.rows, context, [&](Index user) {
    double sum = 0;
    for (const Index item : entries.row(user).indices) {
      sum += std::pow(kernels::dot(factors.users.row(user), factors.items.row(item)), power);
    }
    return sum;
  });
}

}  // namespace

std::vector<Index> learnable_items(SparseView confidences, const Shape& shape,
                                   const Objective& objective, const Context& context) {
  std::vector<double> user_squares(confidences.rows);
  for_each_row(confidences, context, [&](Index user) {
    const std::span<const float> c = confidences.row(user).values;
    user_squares[user] = std::inner_product(c.begin(), c.end(), c.begin(), 0.0);
  });
  const std::vector<Index> components = column_components(confidences, context);
  std::vector<double> squares(confidences.columns);
  for (Index user = 0; user < confidences.rows; ++user) {
    const SparseRow row = confidences.row(user);
    if (!row.empty()) squares[components[row.indices.front()]] += user_squares[user];
  }
  all_reduce(context, squares);
  const Penalty penalty = objective.penalties.vector;
  const double least = double{penalty.at(objective.pair_weight * shape.items)} *
                       penalty.at(objective.pair_weight * shape.users);
  return mapped(components, [&](Index c) -> Index { return squares[c] > least; });
}

double ranking_loss(AlternatingLeastSquares& training, SparseView trained, SparseView held_out,
                    const Context& context) {
  const FixedSide items = training.fix_items();
  const Factors& factors = training.factors();
  const Matrix users = gram(factors.users, context);
  double squares = -sum_scores(factors, trained, 2, context);
  for (std::size_t c = 0; c < users.rows(); ++c) squares += users(c, c) * items.eigenvalues[c];
  squares = sum_over_ranks(context, squares);
  const double overlap = sum_over_ranks(context, sum_scores(factors, held_out, 1, context));
  return squares > 0 ? -overlap / std::sqrt(squares) : 0;
}

}  // namespace sparserec
