#include "recommend/training/implicit_factors.hpp"

#include "linalg/conjugate_gradient.hpp"
#include "linalg/csr.hpp"
#include "linalg/products.hpp"
#include "linalg/rows.hpp"

namespace sparserec {

void add_implicit_sum(MatrixView implicit, std::span<const Index> items, std::span<float> vector) {
  for (const Index item : items) {
    kernels::add_scaled(implicit_weight(items.size()), implicit.row(item), vector);
  }
}

ImplicitRegression::ImplicitRegression(const TrainingData& data, std::size_t rank,
                                       Penalty user_penalty, double implicit_penalty,
                                       const Context& context)
    : context_(context),
      penalty_(static_cast<float>(implicit_penalty)),
      weights_(
          map_values(data.all().matrix(), context,
                     [seen = data.all().matrix()](Index user, Index /*item*/, float /*value*/) {
                       return implicit_weight(seen.row_size(user));
                     })),
      by_user_(data.all().matrix().with_values(weights_)),
      by_item_(transpose(by_user_, context)),
      user_penalties_(data.users()),
      diagonal_(data.items(), penalty_),
      implicit_(data.items(), rank),
      sums_(data.users(), rank),
      per_user_(data.users(), rank) {
  for (Index user = 0; user < data.users(); ++user) {
    const std::size_t ratings = data.rated().matrix().row_size(user);
    if (ratings > 0) user_penalties_[user] = user_penalty.at(ratings);
  }
  for_each_entry(by_item_, context, [&](Index item, Offset at) {
    const float weight = by_item_.values[at];
    by_item_.values[at] *= user_penalties_[by_item_.indices[at]];
    diagonal_[item] += by_item_.values[at] * weight;
  });
}

// (NᵀΛN + λ_y) Y = NᵀΛ W
void ImplicitRegression::approach(MatrixView users, std::size_t steps) {
  const auto like_y = [&] { return Matrix(implicit_.rows(), implicit_.columns(), context_); };
  Matrix residual = like_y(), direction = like_y(), image = like_y();
  for_each_row(users.rows, context_, [&](std::size_t user) {
    std::ranges::transform(users.row(user), sums_.row(user), per_user_.row(user).begin(),
                           std::minus());
  });
  multiply(by_item_, per_user_, residual, context_);
  add_scaled(-penalty_, implicit_, residual, context_);

  const ConjugateGradient::Vectors vectors{
      implicit_, residual, direction, image, {diagonal_.data(), diagonal_.size(), 1, 1}};
  ConjugateGradient solver({.steps = steps});
  for (solver.start(vectors, context_); solver.is_running();) {
    multiply(by_user_, direction, per_user_, context_);
    if (!solver.is_last_step()) {
      multiply(by_item_, per_user_, image, context_);
      add_scaled(penalty_, direction, image, context_);
    }
    const double of_users = sum_over_rows(users.rows, context_, [&](std::size_t user) {
      return user_penalties_[user] * kernels::dot(per_user_.row(user), per_user_.row(user));
    });
    const double curvature = of_users + penalty_ * inner_product(direction, direction, context_);
    add_scaled(solver.step(vectors, curvature, context_), per_user_, sums_, context_);
  }
}

}  // namespace sparserec
