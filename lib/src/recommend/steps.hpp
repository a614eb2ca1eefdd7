// A history as a sequence: its liked events, in order.
#pragma once

#include <cstddef>
#include <vector>

#include "recommend/query.hpp"
#include "sparserec/ratings.hpp"

namespace sparserec {

struct Step {
  Index item = 0;
  Time time = 0;  ///< 0 without times.
};

/// What settles the order of events at one time.
enum class Ties {
  by_place,   ///< On ordered data.
  by_chance,  ///< Elsewhere, since places follow the ids. It is the same chance in every history.
};

inline Ties ties_of(const Ratings& ratings) {
  return ratings.is_ordered() ? Ties::by_place : Ties::by_chance;
}

/// The latest `count` events that are no dislikes, the latest first.
std::vector<Step> latest_steps(const Query& query, std::size_t count, Ties ties,
                               const Interpretation& meaning);

}  // namespace sparserec
