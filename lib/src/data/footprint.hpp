// The bytes that data holds.
#pragma once

#include "sparserec/ratings.hpp"

namespace sparserec {

double footprint(const Texts& texts);
double footprint(const Events& events);
/// The matrix and the log: what a part of a split does not share with the whole.
double entry_footprint(const Ratings& ratings);
/// With the ids and the metadata.
double footprint(const Ratings& ratings);

}  // namespace sparserec
