// Moving ratings under wider ids. Ids stand in canonical order, so rows stay sorted.
#pragma once

#include "sparserec/ratings.hpp"

namespace sparserec {

Ids unite(const Ids& a, const Ids& b);

/// `users` and `items` must hold every id that the ratings have. New items get empty metadata.
void widen(Ratings::Contents& contents, const Ids& users, const Ids& items);
Ratings widen(const Ratings& ratings, const Ids& users, const Ids& items);

}  // namespace sparserec
