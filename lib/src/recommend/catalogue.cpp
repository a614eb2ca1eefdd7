#include "recommend/catalogue.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "data/counts.hpp"
#include "data/events.hpp"

namespace sparserec {
namespace {

Events open_events(const Arrays& arrays, SparseView seen) {
  Events events{seen};
  if (arrays.contains("user.events")) {
    events.entries = {seen.rows, seen.columns, arrays.vector<Offset>("user.events.offsets"),
                      arrays.vector<Index>("user.events.indices"),
                      arrays.vector<float>("user.events.values")};
    validate_events(events, {.threads = 1});
  }
  if (arrays.contains("user.times"))
    events.times = arrays.vector<Time>("user.times", events.size());
  return events;
}

}  // namespace

void store_catalogue(const Ratings& ratings, Arrays& arrays, const Context& context) {
  const SparseView seen = ratings.matrix();
  const Interpretation meaning = ratings.interpretation();
  const auto owner = std::make_shared<const Ratings>(ratings);
  arrays.put("user.seen", seen, owner);
  const Events& events = ratings.events();
  if (ratings.contents().log) arrays.put("user.events", events.entries, owner);
  if (times_vary(events.times, context)) arrays.put("user.times", events.times, owner);
  arrays.put_text("feedback", meaning.is_explicit() ? "explicit" : "implicit");
  arrays.put_number("scale.min", meaning.scale.min);
  arrays.put_number("scale.max", meaning.scale.max);
  arrays.put_number("liked", meaning.liked);

  const auto count = [&](const auto& holds) { return count_entries(seen, context, holds).by_item; };
  auto [support, shape] = count_entries(seen, context);
  std::vector<Index> rated = count([&](Offset at) { return is_rated(seen.values[at]); });
  std::vector<Index> popularity =
      count([&](Offset at) { return !meaning.is_disliked(seen.values[at]); });
  std::vector<Index> order(seen.columns);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](Index item) { return popularity[item]; });
  arrays.put("item.support", std::move(support));
  arrays.put("item.ratings", std::move(rated));
  arrays.put("item.popularity", std::move(popularity));
  arrays.put("by_popularity", std::move(order));

  arrays.put_number("training_users", shape.users);
}

Catalogue open_catalogue(const Arrays& arrays, Index users, Index items) {
  const Interpretation meaning{
      arrays.text("feedback") == "explicit" ? Feedback::explicit_ratings : Feedback::implicit,
      {static_cast<float>(arrays.number("scale.min")),
       static_cast<float>(arrays.number("scale.max"))},
      static_cast<float>(arrays.number("liked"))};
  if (meaning.scale.min > meaning.scale.max) fail_malformed_array("scale.min");
  if (arrays.number("training_users") < 1) fail_malformed_array("training_users");
  const SparseView seen = arrays.sparse("user.seen", users, items);
  return {users,
          items,
          meaning,
          seen,
          arrays.vector<Index>("item.support", items),
          arrays.vector<Index>("item.ratings", items),
          arrays.vector<Index>("item.popularity", items),
          arrays.indices("by_popularity", items, items),
          open_events(arrays, seen),
          arrays.number("training_users")};
}

}  // namespace sparserec
