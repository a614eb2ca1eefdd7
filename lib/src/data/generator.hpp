// A population of synthetic users. Every fact about a user or an item is computed from the seed
// when it is needed, so users can be drawn in any order, on any thread, with no tables.
#pragma once

#include <cstdint>
#include <vector>

#include "base/function_ref.hpp"
#include "base/random.hpp"
#include "data/permutation.hpp"
#include "sparserec/generate.hpp"

namespace sparserec {

/// The Zipf-Mandelbrot law with density ∝ (x + head)⁻² on [0, 1], where x is a rank over the count.
struct PowerLaw {
  double head;

  double share_below(double x) const { return x * (1 + head) / (x + head); }
  double quantile(double share) const { return head * share / (1 + head - share); }
  /// The density at 0, over its mean.
  double peak() const { return (1 + head) / head; }
};

/// How many ratings each user gives: an even share, and on top of it as much of a power law as the
/// number of items leaves room for. Both are differences of running totals, so the sum is exact.
class UserActivity {
 public:
  explicit UserActivity(const SyntheticShape& shape);

  /// Of the user who is `rank`th in activity, from 0.
  Offset ratings(Index rank) const { return total_before(rank + 1) - total_before(rank); }

 private:
  Offset total_before(Index rank) const;

  Index users_;
  PowerLaw law_;
  Offset skewed_;
  Offset even_;
};

struct SyntheticRating {
  Index item;
  int stars;
  Time time;
};

/// One thread's source of ratings.
class Generator {
 public:
  static constexpr Time first_time = 946'684'800;   // 2000
  static constexpr Time last_time = 1'577'836'800;  // 2020

  /// The shape must be resolved.
  Generator(const SyntheticShape& shape, std::uint64_t seed);

  /// In order of time; valid until the next call. Users and items count from 0.
  const std::vector<SyntheticRating>& ratings_of(Index user);

 private:
  struct Rater;
  struct Candidate {
    Index rank;  ///< In popularity.
    float affinity;
    float bias;
  };

  void rate(const Rater& rater, Offset count, Random& random);
  void shop(const Rater& rater, Offset count, Random& random);
  Index draw_unrated(Random& random) const;
  Index draw_current(Time time, Random& random) const;
  Candidate consider(const Rater& rater, Index rank) const;
  Candidate choose(const Rater& rater, Random& random, FunctionRef<Index()> draw) const;

  bool is_log_;
  Index items_;
  UserActivity activity_;
  PowerLaw popularity_;
  Permutation rank_of_user_;
  Permutation item_of_rank_;
  Random user_streams_;
  std::uint64_t item_key_;
  std::vector<bool> is_rated_;  // By rank.
  std::vector<SyntheticRating> ratings_;
};

}  // namespace sparserec
