// Synthetic ratings in the shape of MovieLens: 1 to 5 stars, power-law popularity and activity, and
// latent tastes that decide both what a user rates and how. They depend on `Context::seed` alone.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "sparserec/context.hpp"
#include "sparserec/ratings.hpp"

#pragma GCC visibility push(default)
namespace sparserec {

struct SyntheticShape {
  static constexpr std::uint64_t max_ratings = 1'000'000'000;
  static constexpr Index max_items = 10'000'000;

  std::uint64_t ratings = 0;  ///< Exactly this many, and no pair twice.
  Index users = 0;            ///< Each rates something. 0 follows MovieLens and Netflix.
  Index items = 0;            ///< The rarest may go unrated. 0 follows MovieLens and Netflix.
  /// A shop's log of two years instead: `ratings` counts events, which have no stars. About a third
  /// are repeats, and items rise and fade.
  bool is_log = false;

  /// With each 0 replaced. Throws if the ratings cannot fit the users and items.
  SyntheticShape resolved() const;
};

/// Streams CSV with the header userId,movieId,rating,timestamp (for a log, user,item,timestamp), in
/// memory that does not grow with the number of ratings. `write` gets the text in order, on the
/// calling thread.
void generate_csv(const SyntheticShape& shape, const std::function<void(std::string_view)>& write,
                  const Context& context = {});

/// Whether a file that starts with this text is such a one, and so not real data under the same
/// header.
bool is_generated_csv(std::string_view start);

/// What reading that CSV would give.
Ratings generate_ratings(const SyntheticShape& shape, const Context& context = {});

}  // namespace sparserec
#pragma GCC visibility pop
