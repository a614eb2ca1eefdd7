// Folds a history in by ridge regression on its n rated entries: p_u and b_u minimise
//   Σ (r_ui − μ − b_i − b_u − p_u · q_i)² + λ(n) |p_u|² + λ_bias(n) b_u².
#pragma once

#include <cmath>
#include <cstddef>
#include <memory>
#include <optional>

#include "recommend/scorers/factors.hpp"

namespace sparserec {

/// λ(n) = weight · n^exponent. SGD's usual penalty, paid at each rating, has the exponent 1.
struct Penalty {
  double weight = 0;
  double exponent = 0;

  float at(double count) const { return static_cast<float>(weight * std::pow(count, exponent)); }
};

struct RidgePenalties {
  Penalty vector;
  std::optional<Penalty> bias;  ///< Without it, b_u = 0.
};

/// It keeps the views in `items`.
std::unique_ptr<FoldIn> ridge_fold_in(const ItemFactors& items, const RidgePenalties& penalties);

/// A ModelDefinition::open, for a model whose RidgePenalties are `penalties(settings, more...)`.
template <auto penalties, auto... more>
std::unique_ptr<Scorer> open_with_ridge(const StoredModel& model) {
  const RidgePenalties chosen = penalties(model.settings, more...);
  return factor_scorer(model, ridge_fold_in(ItemFactors::open(model), chosen));
}

}  // namespace sparserec
