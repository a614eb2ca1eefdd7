// A history as a sequence: its liked events, in order.
#pragma once

#include <cstddef>
#include <vector>

#include "data/arrays.hpp"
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

void store_ties(const Ratings& ratings, Arrays& arrays);
Ties stored_ties(const Arrays& arrays);

/// Whether event `at` is no dislike, and of an item whose latest rating is none.
bool is_step(const Query& query, std::size_t at, const Interpretation& meaning);

/// The latest `count` steps, the latest first.
std::vector<Step> latest_steps(const Query& query, std::size_t count, Ties ties,
                               const Interpretation& meaning);

}  // namespace sparserec
