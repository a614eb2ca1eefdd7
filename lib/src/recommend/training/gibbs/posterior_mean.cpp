#include "recommend/training/gibbs/posterior_mean.hpp"

#include <algorithm>
#include <cmath>

#include "linalg/products.hpp"
#include "linalg/rows.hpp"
#include "linalg/spectrum.hpp"

namespace sparserec::gibbs {
namespace {

/// GᵀG, where G holds the factors of `a` and of `b` side by side.
SmallMatrix joint_gram(MatrixView a, MatrixView b, const Context& context) {
  const std::size_t left = a.columns - 1;
  Matrix joined(a.rows, left + b.columns - 1);
  for_each_row(a.rows, context, [&](std::size_t row) {
    std::copy_n(&a(row, 0), left, &joined(row, 0));
    std::copy_n(&b(row, 0), b.columns - 1, &joined(row, left));
  });
  return scatter_matrix(joined, context);
}

/// How the columns of two summaries' matrices combine into those of the merged one.
struct Mixture {
  /// `factors` has a row for each factor of both. The biases are weighted apart.
  Mixture(const SmallMatrix& factors, double first_bias, double second_bias)
      : first(factors.columns() + 1, factors.columns() + 1),
        second(factors.rows() - factors.columns() + 1, factors.columns() + 1) {
    const std::size_t rank = factors.columns();
    for (std::size_t i = 0; i < factors.rows(); ++i) {
      std::copy_n(factors.row(i).begin(), rank, i < rank ? &first(i, 0) : &second(i - rank, 0));
    }
    first(rank, rank) = first_bias;
    second(second.rows() - 1, rank) = second_bias;
  }

  void apply(MatrixView a, MatrixView b, MatrixRef merged, const Context& context) const {
    multiply(a, converted<float>(first.view()), merged, context);
    multiply(b, converted<float>(second.view()), merged, context, Update::add);
  }

  SmallMatrix first;
  SmallMatrix second;
};

}  // namespace

// The sum is M = A S Bᵀ, with A and B the factors side by side and S the shares. With H = (BᵀB)^½
// and H S AᵀA S H = Y Σ² Yᵀ, its singular vectors are U = A S H Y Σ⁻¹ and V = Mᵀ U Σ⁻¹. Each side
// takes Σ^½.
Summary merge(const Summary& a, const Summary& b, double share, const Context& context) {
  const std::size_t rank = a.rank();
  const std::size_t both = rank + b.rank();
  SmallMatrix shares(both, both);
  for (std::size_t k = 0; k < both; ++k) shares(k, k) = k < rank ? 1 - share : share;
  const SmallMatrix users = congruent(joint_gram(a.users, b.users, context), shares);
  const SmallMatrix root = Spectrum(joint_gram(a.items, b.items, context)).power(0.5);
  const Spectrum squares(congruent(users, root));

  SmallMatrix for_users(both, rank);
  SmallMatrix for_items(both, rank);
  // Below this, the Gram matrices hold only rounding.
  const double least = std::max(1e-6 * squares.values[0], 1e-12);
  for (std::size_t k = 0; k < rank && squares.values[k] > least; ++k) {
    for (std::size_t i = 0; i < both; ++i) {
      for_users(i, k) = squares.vectors(i, k) * std::pow(squares.values[k], -0.25);
      for_items(i, k) = squares.vectors(i, k) * std::pow(squares.values[k], -0.75);
    }
  }
  const Mixture user_mixture(shares * root * for_users, 1 - share, share);
  const Mixture item_mixture(users * root * for_items, 1 - share, share);

  Summary merged(a.users.rows(), a.items.rows(), a.links.rows(), rank);
  user_mixture.apply(a.users, b.users, merged.users, context);
  user_mixture.apply(a.links, b.links, merged.links, context);
  item_mixture.apply(a.items, b.items, merged.items, context);
  // A mean of covariances takes each share once, and the mixture has it on both sides.
  merged.covariance = 1 / share * congruent(b.covariance, user_mixture.second);
  if (share < 1) merged.covariance += 1 / (1 - share) * congruent(a.covariance, user_mixture.first);
  return merged;
}

}  // namespace sparserec::gibbs
