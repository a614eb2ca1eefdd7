// What alternating least squares needs besides, to learn from implicit feedback.
#pragma once

#include <cmath>
#include <memory>
#include <vector>

#include "recommend/training/alternating.hpp"

namespace sparserec {

/// c = 1 + κ log(count). A count below 1 is still one interaction.
struct Confidence {
  double kappa = 0;

  float operator()(float count) const {
    return kappa > 0 && count > 1 ? 1 + static_cast<float>(kappa) * std::log(count) : 1;
  }
};

/// 1 for each item, but 0 in a connected component with Σ c² below λ_u λ_i. Such a component has
/// its minimum at 0, which training would only approach.
std::vector<Index> learnable_items(SparseView confidences, const Shape& shape,
                                   const Objective& objective, const Context& context);

/// Minus the cosine between the scores and the held-out positives, up to a constant, over the pairs
/// that were not trained on. Like a list, it does not depend on the scale of the scores.
double ranking_loss(AlternatingLeastSquares& training, SparseView trained, SparseView held_out,
                    const Context& context);

/// It keeps the views in `items`.
std::unique_ptr<FoldIn> implicit_fold_in(const Objective& objective, Confidence confidence,
                                         const FixedSide& items);

}  // namespace sparserec
