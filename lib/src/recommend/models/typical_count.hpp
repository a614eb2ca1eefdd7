#pragma once

#include <cmath>

#include "recommend/training_data.hpp"

namespace sparserec {

/// The geometric mean of the entries for each user and for each item, or 1 if there are none: how
/// much evidence the data has, for the rules that choose defaults.
inline double typical_count(const Shape& shape) {
  return shape.entries > 0 ? std::sqrt(shape.per_user() * shape.per_item()) : 1;
}

}  // namespace sparserec
