// Other models' answers, combined: the scorer of auto and blend. With b the baseline, z a part's
// score on the common scale, and z⁺ = max(z, 0):
//
//   rating  r_ui = b_ui + Σ_k v_k (r_kui − b_ui), over the parts that have an estimate
//   score   s_ui = Σ_k [w_k z + w'_k z⁺ / (z⁺ + 0.05) + w"_k z⁺ / (z⁺ + 1)] + prior_i + own_ui
//
// The last two terms weigh signals of the item and of the user's own events of it.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "kernels/scores.hpp"
#include "recommend/biases.hpp"
#include "recommend/scorers/history_signals.hpp"
#include "recommend/scorers/part_scores.hpp"

namespace sparserec {

/// The three terms of a part. Having no score counts against an item, unless nobody has rated it.
inline constexpr std::size_t curve_count = 3;
using Curves = std::array<float, curve_count>;
inline Curves curves_of(float score, float stand_in) {
  const float z = std::isnan(score) ? stand_in : score;
  const float above = std::max(z, 0.0F);
  return {z, above / (above + kernels::curve_knees[0]), above / (above + kernels::curve_knees[1])};
}

/// For each feature, a weight for each trait.
struct WeightTable {
  std::span<const float> values;

  std::span<const float, trait_count> row(std::size_t feature) const {
    return values.subspan(feature * trait_count).first<trait_count>();
  }
  float weight(std::size_t feature, const Traits& traits) const {
    const auto w = row(feature);
    return (w[0] + w[1] * traits[1]) + (w[2] * traits[2] + w[3] * traits[3]);
  }
  /// The most that it can be, whatever the traits and the rounding.
  float bound(std::size_t feature) const {
    const auto w = row(feature);
    return w[0] + std::abs(w[1]) + std::abs(w[2]) + std::abs(w[3]) + 1e-4F;
  }
};

/// What a part with this table of curves adds to the score of its best item, for a usual user.
float strength(WeightTable curves);

/// One for lists of new items, and one for lists that keep seen ones.
template <class T>
using ByTask = std::array<T, 2>;

struct WeightedPart {
  FittedPart part;
  double rating_weight = 0;                 ///< v_k
  ByTask<std::vector<float>> list_weights;  ///< A WeightTable of the curves.
};

/// What the last two terms take.
struct SignalWeights {
  HistorySignals history;
  ByTask<WeightTable> own;                  ///< Of each OwnSignal.
  ByTask<WeightTable> priors;               ///< Of each item.
  ByTask<std::span<const Index>> by_bound;  ///< The rated items, by the falling bound of that.
  std::span<const float> fallback_scores;
};

/// The baseline is needed only to predict ratings. Without signals, items that no part scores are
/// left to the fallback.
std::unique_ptr<Scorer> ensemble_scorer(std::vector<WeightedPart> parts,
                                        const std::optional<SignalWeights>& signals,
                                        const Baseline& baseline, const Catalogue& catalogue);

}  // namespace sparserec
