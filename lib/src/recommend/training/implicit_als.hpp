// What alternating least squares needs besides, to learn from implicit feedback.
#pragma once

#include <vector>

#include "recommend/training/alternating.hpp"

namespace sparserec {

/// 1 for each item, but 0 in a connected component with Σ c² below λ_u λ_i. Such a component has
/// its minimum at 0, which training would only approach.
std::vector<Index> learnable_items(SparseView confidences, const Shape& shape,
                                   const Objective& objective, const Context& context);

/// Minus the cosine between the scores and the held-out positives, up to a constant, over the pairs
/// that were not trained on. Like a list, it does not depend on the scale of the scores.
double ranking_loss(AlternatingLeastSquares& training, SparseView trained, SparseView held_out,
                    const Context& context);

}  // namespace sparserec
