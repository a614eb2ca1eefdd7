// The weights of a blend, from parts that were fitted without the `held_out` interactions.
#pragma once

#include <span>
#include <vector>

#include "recommend/scorers/blend.hpp"

namespace sparserec {

/// Least squares with no negative weight, and a slight pull towards equal ones. A part that does
/// not predict ratings gets 0.
std::vector<double> rating_weights(std::span<const BlendPart> parts, const Catalogue& trained,
                                   const Biases& biases, SparseView held_out,
                                   const Context& context);

/// Ensemble selection (Caruana et al. 2004): each round gives one more vote to the part that then
/// makes NDCG highest, and the best round stands. So the result is at least as good on the held-out
/// items as any one part. The weights add up to 1.
std::vector<double> list_weights(std::span<const BlendPart> parts, const Catalogue& trained,
                                 SparseView held_out, const Context& context);

}  // namespace sparserec
