#include "recommend/catalogue.hpp"

#include <algorithm>
#include <functional>

#include "data/events.hpp"
#include "linalg/top_k.hpp"

namespace sparserec {
namespace {

Events open_events(const Arrays& arrays, SparseView seen, const Context& context) {
  Events events{seen};
  if (arrays.contains("user.events")) {
    events.entries = {seen.rows, seen.columns, arrays.vector<Offset>("user.events.offsets"),
                      arrays.vector<Index>("user.events.indices"),
                      arrays.vector<float>("user.events.values")};
    validate_events(events, context);
  }
  if (arrays.contains("user.times"))
    events.times = arrays.vector<Time>("user.times", events.size());
  return events;
}

/// With a few users an item resembles others by chance. Small or thin data cannot be as choosy.
double default_neighbor_support(const TrainingData& data) {
  std::vector<Index> counts = data.all_counts().by_item;
  const auto top_percent = counts.begin() + counts.size() / 100;
  std::ranges::nth_element(counts, top_percent, std::greater());
  return std::min<Index>({5, static_cast<Index>(data.all_counts().shape.users / 20), *top_percent});
}

}  // namespace

Query Catalogue::query(Index user, QueryStorage& storage) const {
  if (user == no_index || seen.row_size(user) == 0) return {};
  Query query = storage.make(user, seen.row(user), interpretation);
  query.events = events.row(user);
  return query;
}

void store_catalogue(const TrainingData& data, Arrays& arrays) {
  const Ratings& ratings = data.all();
  const SparseView seen = ratings.matrix();
  const Interpretation meaning = ratings.interpretation();
  const auto owner = std::make_shared<const Ratings>(ratings);
  arrays.put("user.seen", seen, owner);
  const Events& events = ratings.events();
  if (ratings.contents().log) arrays.put("user.events", events.entries, owner);
  if (data.has_times()) arrays.put("user.times", events.times, owner);
  arrays.put_text("feedback", meaning.is_explicit() ? "explicit" : "implicit");
  arrays.put_number("scale.min", meaning.scale.min);
  arrays.put_number("scale.max", meaning.scale.max);
  arrays.put_number("liked", meaning.liked);

  arrays.put("item.support", data.all_counts().by_item);
  arrays.put("item.ratings", data.rated_counts().by_item);
  arrays.put("item.popularity", data.liked_counts().by_item);
  arrays.put("by_popularity", descending_order(data.liked_counts().by_item));
  arrays.put_number("training_users", data.all_counts().shape.users);
  arrays.put_number("neighbor_support", default_neighbor_support(data));
}

Catalogue open_catalogue(const Arrays& arrays, Index users, Index items, const Context& context) {
  const Interpretation meaning{
      arrays.text("feedback") == "explicit" ? Feedback::explicit_ratings : Feedback::implicit,
      {static_cast<float>(arrays.number("scale.min")),
       static_cast<float>(arrays.number("scale.max"))},
      static_cast<float>(arrays.number("liked"))};
  if (meaning.scale.min > meaning.scale.max) fail_malformed_array("scale.min");
  if (arrays.number("training_users") < 1) fail_malformed_array("training_users");
  const double neighbor_support =
      arrays.contains("neighbor_support") ? arrays.number("neighbor_support") : 0;
  if (neighbor_support < 0 || neighbor_support > no_index) fail_malformed_array("neighbor_support");
  const std::span<const Index> support = arrays.vector<Index>("item.support", items);
  const SparseView seen = arrays.sparse("user.seen", users, items, context);
  return {users,
          items,
          meaning,
          seen,
          support,
          arrays.vector<Index>("item.ratings", items),
          arrays.vector<Index>("item.popularity", items),
          arrays.indices("by_popularity", items, items),
          open_events(arrays, seen, context),
          arrays.number("training_users"),
          static_cast<Index>(neighbor_support),
          std::ranges::count(support, 0U) > 0};
}

}  // namespace sparserec
