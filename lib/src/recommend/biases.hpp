// The baseline estimate b_ui = μ + b_u + b_i, which minimises
//   Σ (r_ui − b_ui)² + λ_user Σ b_u² + λ_item Σ b_i².
// Many models build on it, and every model of ratings falls back on it.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "data/arrays.hpp"
#include "sparserec/context.hpp"
#include "sparserec/sparse_matrix.hpp"

namespace sparserec {

/// The defaults are Koren's (2010). Penalties count ratings, so they suit any scale.
struct BiasOptions {
  double user_reg = 15;
  double item_reg = 10;
  std::size_t sweeps = 10;
};

struct Biases {
  double mean = 0;
  std::vector<float> users;
  std::vector<float> items;
  double user_reg = 0;

  double estimate(Index user, Index item) const { return mean + users[user] + items[item]; }
};

double mean_rating(SparseView ratings, const Context& context);

/// The mean alone.
Biases zero_biases(SparseView ratings, const BiasOptions& options, const Context& context);
/// By alternating sweeps, items first.
Biases fit_biases(SparseView ratings, const BiasOptions& options, const Context& context);

/// r_ui − b_ui for each entry: values for SparseView::with_values.
std::vector<float> residuals(SparseView ratings, const Biases& biases, const Context& context);

/// What a fitted model keeps of Biases. A user's bias follows from their history, exactly as the
/// last sweep found it, so known and new users are served alike.
struct Baseline {
  static Baseline of(const Biases& biases) { return {biases.mean, biases.items, biases.user_reg}; }
  static void store(const Biases& biases, Arrays& arrays);
  static Baseline open(const Arrays& arrays, Index items);

  float user_bias(SparseRow rated) const;
  /// μ + b_u
  double offset(SparseRow rated) const { return mean + user_bias(rated); }
  /// r − μ − b_i of a history's entry j.
  double deviation(SparseRow rated, std::size_t j) const {
    return rated.values[j] - mean - items[rated.indices[j]];
  }

  double mean = 0;
  std::span<const float> items;
  double user_reg = 0;
};

}  // namespace sparserec
