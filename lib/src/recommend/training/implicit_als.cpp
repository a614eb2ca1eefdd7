#include "recommend/training/implicit_als.hpp"

#include <algorithm>
#include <numeric>

#include "base/all_reduce.hpp"
#include "kernels/vector.hpp"
#include "linalg/products.hpp"
#include "linalg/rows.hpp"
#include "linalg/subspace.hpp"

namespace sparserec {
namespace {

class ImplicitFoldIn final : public FoldIn {
 public:
  ImplicitFoldIn(const Objective& objective, Confidence confidence, const FixedSide& items)
      : objective_(objective), confidence_(confidence), items_(items) {}

  float fold_in(const Query& query, std::span<float> vector) const override {
    const std::vector<float> weights = confidences(query);
    RowSolver solver(objective_, items_);
    solver.set_up({query.positive.indices, weights});
    // Unequal weights hide more error behind a residual. Past so many steps, Cholesky costs less.
    const kernels::Stopping stopping{16 + vector.size() / 8,
                                     objective_.has_confidence ? 1e-5F : 1e-4F};
    if (!solver.improve(stopping)) solver.solve();
    std::ranges::copy(solver.unknowns(), vector.begin());
    return 0;
  }

  // q_i · p_u = Σ_j c_uj (A⁻¹ q_i) · q_j
  std::optional<Terms> terms(const Query& query, Index item) const override {
    const MatrixView vectors = items_.factors.vectors;
    const std::vector<float> weights = confidences(query);
    RowSolver solver(objective_, items_);
    solver.set_up({query.positive.indices, weights});
    std::vector<float> z(vectors.row(item).begin(), vectors.row(item).end());
    solver.solve().solve(z);
    Terms terms;
    for (std::size_t j = 0; j < weights.size(); ++j) {
      const Index other = query.positive.indices[j];
      terms.push_back({other, weights[j] * kernels::dot(z, vectors.row(other))});
    }
    return terms;
  }

 private:
  std::vector<float> confidences(const Query& query) const {
    std::vector<float> weights(query.positive.size());
    std::ranges::transform(query.positive.values, weights.begin(), confidence_);
    return weights;
  }

  Objective objective_;
  Confidence confidence_;
  FixedSide items_;
};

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
  std::vector<Index> learnable(components.size());
  std::ranges::transform(components, learnable.begin(),
                         [&](Index c) { return squares[c] > least; });
  return learnable;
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

std::unique_ptr<FoldIn> implicit_fold_in(const Objective& objective, Confidence confidence,
                                         const FixedSide& items) {
  return std::make_unique<ImplicitFoldIn>(objective, confidence, items);
}

}  // namespace sparserec
