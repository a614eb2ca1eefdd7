// Other models' answers, combined. With b the baseline and z a part's normalised score:
//
//   rating  r_ui = b_ui + Σ_k v_k (r_kui − b_ui), over the parts that have an estimate
//   score   s_ui = Σ_k w_k z_kui
#pragma once

#include <cmath>
#include <memory>
#include <span>
#include <vector>

#include "recommend/biases.hpp"
#include "recommend/recipe.hpp"

namespace sparserec {

/// A fitted part of a blend. It keeps views of the arrays.
class BlendPart {
 public:
  /// A part's scores for one query, scaled so that the unseen items' mean is 0 and their best is 1.
  struct Scores {
    std::vector<float> values;  ///< NaN where it has none.
    float lowest = 0;           ///< At most 0. It stands in for a rated item that has no score.

    float of(Index item) const { return std::isnan(values[item]) ? lowest : values[item]; }
  };

  BlendPart(Recipe recipe, const Arrays& arrays, const Catalogue& catalogue,
            const DeclareTable& declare = ignore_tables);

  const Recipe& recipe() const { return recipe_; }
  const Scorer& scorer() const { return *scorer_; }

  std::vector<Scores> scores(std::span<const Query> queries) const;

 private:
  Scores normalized(std::span<const float> scores, SparseRow seen) const;

  Recipe recipe_;
  Catalogue catalogue_;
  std::unique_ptr<Scorer> scorer_;
};

struct BlendWeights {
  double rating = 0;  ///< v_k
  double list = 0;    ///< w_k
};

struct WeightedPart {
  BlendPart part;
  BlendWeights weights;
};

/// Queries that a part scores at once. Each takes an array over all the items.
inline constexpr std::size_t blend_batch = 16;

/// The baseline is needed only to predict ratings.
std::unique_ptr<Scorer> blend_scorer(std::vector<WeightedPart> parts, const Baseline& baseline,
                                     const Catalogue& catalogue);

}  // namespace sparserec
