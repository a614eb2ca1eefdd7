#include "recommend/training/implicit_factors.hpp"

#include "kernels/vector.hpp"
#include "linalg/csr.hpp"
#include "linalg/products.hpp"

namespace sparserec {
namespace {

constexpr std::size_t grain = 512;

template <class Term>
double sum_over_rows(std::size_t rows, const Context& context, const Term& term) {
  return parallel_sum<double>(context, rows, grain, [&](Block block) {
    double sum = 0;
    for (std::size_t row = block.begin; row < block.end; ++row) sum += term(row);
    return sum;
  });
}

/// Y += a X
void add_scaled(double a, MatrixView x, MatrixRef y, const Context& context) {
  parallel_for(context, x.rows, grain, [&](Block block) {
    for (std::size_t row = block.begin; row < block.end; ++row) {
      kernels::add_scaled(static_cast<float>(a), x.row(row), y.row(row));
    }
  });
}

double square(std::span<const float> x) { return kernels::dot(x, x); }

}  // namespace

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
      gradient_(data.items(), rank),
      direction_(data.items(), rank),
      per_user_(data.users(), rank) {
  for (Index user = 0; user < data.users(); ++user) {
    const std::size_t ratings = data.rated().matrix().row_size(user);
    if (ratings > 0) user_penalties_[user] = user_penalty.at(ratings);
  }
  for_each_entry(by_item_, context, [&](Index item, Offset at) {
    const float weight = by_item_.values[at];
    diagonal_[item] += user_penalties_[by_item_.indices[at]] * weight * weight;
  });
}

void ImplicitRegression::approach(MatrixView users, std::size_t steps) {
  double last_slope = 0;
  for (std::size_t step = 0; step < steps; ++step) {
    const double slope = update_gradient(users);
    const double curvature = update_direction(step == 0 ? 0 : slope / last_slope);
    if (slope == 0 || curvature == 0) return;
    add_scaled(slope / curvature, direction_, implicit_, context_);
    add_scaled(slope / curvature, per_user_, sums_, context_);
    last_slope = slope;
  }
}

// G = Nᵀ Λ (W − Z) − λ_y Y, over the diagonal of Nᵀ Λ N + λ_y. Returns its square in that metric.
double ImplicitRegression::update_gradient(MatrixView users) {
  parallel_for(context_, users.rows, grain, [&](Block block) {
    for (std::size_t user = block.begin; user < block.end; ++user) {
      const float penalty = user_penalties_[user];
      std::ranges::transform(users.row(user), sums_.row(user), per_user_.row(user).begin(),
                             [=](float w, float z) { return penalty * (w - z); });
    }
  });
  multiply(by_item_, per_user_, gradient_, context_);
  return sum_over_rows(gradient_.rows(), context_, [&](std::size_t item) {
    const std::span<float> row = gradient_.row(item);
    kernels::add_scaled(-penalty_, implicit_.row(item), row);
    for (float& value : row) value /= diagonal_[item];
    return diagonal_[item] * square(row);
  });
}

// D ← G + carry D. Leaves N D in the scratch, and returns the curvature along D.
double ImplicitRegression::update_direction(double carry) {
  add_scaled(carry, direction_, gradient_, context_);
  std::swap(direction_, gradient_);
  multiply(by_user_, direction_, per_user_, context_);
  return sum_over_rows(direction_.rows(), context_,
                       [&](std::size_t item) { return penalty_ * square(direction_.row(item)); }) +
         sum_over_rows(per_user_.rows(), context_, [&](std::size_t user) {
           return user_penalties_[user] * square(per_user_.row(user));
         });
}

}  // namespace sparserec
