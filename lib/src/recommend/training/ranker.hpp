// Learning to rank, as a choice among candidates (McFadden 1974; Cao et al. 2007).
//
//   score      s_c = Σ_f x_cf Σ_t W_ft φ_t, for a candidate's features x and the user's traits φ
//   objective  −Σ_lists Σ_chosen c g log softmax(s)_c + Σ (W − prior mean)² / (2 deviation²),
//              where g shares a list's weight among its chosen items much as NDCG does
//   solution   Newton's method. A list adds Cov(x) ⊗ φφᵀ to the Hessian
//   cost       O(candidates × features²) a step
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "base/matrix.hpp"
#include "recommend/scorers/history_signals.hpp"
#include "sparserec/context.hpp"

namespace sparserec {

/// One user's candidates in a validation part.
struct UserChoice {
  Index user = 0;
  Traits traits = no_traits;
  Matrix features;            ///< candidates × features. The user's own items come last.
  std::size_t unseen = 0;     ///< The candidates before those.
  std::vector<Index> chosen;  ///< Rows of `features`, ascending.
  std::size_t relevant = 0;   ///< New items, whether they are candidates or not.
  std::size_t repeats = 0;    ///< Likewise.
};

/// What is believed of a feature's weight before any data. Its change with a trait has a mean of 0,
/// and half the deviation.
struct Prior {
  double mean = 0;
  double deviation = 0;         ///< At 0 the weight stays at its mean.
  bool is_nonnegative = false;  ///< A feature whose weight would be negative gets none.
};

/// W, as features × traits. Unless seen items are kept, they are no candidates.
Matrix learn_ranker(std::span<const UserChoice> choices, std::span<const Prior> priors,
                    bool keeps_seen, const Context& context);

}  // namespace sparserec
