#pragma once

#include <span>

#include "data/arrays.hpp"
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
  double training_users = 0;             ///< Those with an interaction.
};

void store_catalogue(const Ratings& ratings, Arrays& arrays, const Context& context);
Catalogue open_catalogue(const Arrays& arrays, Index users, Index items);

}  // namespace sparserec
