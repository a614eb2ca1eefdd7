#pragma once

#include <span>

#include "data/arrays.hpp"
#include "recommend/query.hpp"
#include "recommend/training_data.hpp"
#include "sparserec/ratings.hpp"

namespace sparserec {

/// What every fitted model holds, whatever its kind. The views live as long as the model.
struct Catalogue {
  Index users = 0;
  Index items = 0;
  Interpretation interpretation;
  SparseView seen;                       ///< The training interactions, users × items.
  std::span<const Index> support;        ///< For each item, its interactions,
  std::span<const Index> ratings;        ///< those of them with a value,
  std::span<const Index> popularity;     ///< and those that are not dislikes.
  std::span<const Index> by_popularity;  ///< The items, most popular first.
  Events events;  ///< Each user's history: `seen` with its times, or the log if that says more.
  double training_users = 0;   ///< Those with an interaction.
  Index neighbor_support = 0;  ///< The users that a similar item must have, by default.
  bool has_unrated = true;     ///< Whether some item has no interaction.

  /// Empty for `no_index`, and for a user who has no history.
  Query query(Index user, QueryStorage& storage) const;
};

/// Whether a model's array has a row for each user. A model may be saved without those.
inline bool is_of_users(std::string_view array) {
  return array.substr(array.rfind('/') + 1).starts_with("user.");
}

void store_catalogue(const TrainingData& data, Arrays& arrays);
Catalogue open_catalogue(const Arrays& arrays, Index users, Index items, const Context& context);

}  // namespace sparserec
