#include "recommend/catalogue.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/all_reduce.hpp"
#include "data/counts.hpp"
#include "linalg/csr.hpp"

namespace sparserec {

void store_catalogue(const Ratings& ratings, Arrays& arrays, const Context& context) {
  const SparseView seen = ratings.matrix();
  const Interpretation meaning = ratings.interpretation();
  arrays.put("user.seen", seen, std::make_shared<const Ratings>(ratings));
  arrays.put_text("feedback", meaning.is_explicit() ? "explicit" : "implicit");
  arrays.put_number("scale.min", meaning.scale.min);
  arrays.put_number("scale.max", meaning.scale.max);
  arrays.put_number("liked", meaning.liked);

  const auto count = [&](const auto& counts) {
    return count_entries(seen, context, counts).by_item;
  };
  std::vector<Index> support = count_entries(seen, context).by_item;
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

  double users = 0;
  for (Index user = 0; user < seen.rows; ++user) users += seen.row_size(user) > 0;
  arrays.put_number("training_users", sum_over_ranks(context, users));
}

Catalogue open_catalogue(const Arrays& arrays, Index users, Index items) {
  const Interpretation meaning{
      arrays.text("feedback") == "explicit" ? Feedback::explicit_ratings : Feedback::implicit,
      {static_cast<float>(arrays.number("scale.min")),
       static_cast<float>(arrays.number("scale.max"))},
      static_cast<float>(arrays.number("liked"))};
  if (meaning.scale.min > meaning.scale.max) fail_malformed_array("scale.min");
  if (arrays.number("training_users") < 1) fail_malformed_array("training_users");
  return {users,
          items,
          meaning,
          arrays.sparse("user.seen", users, items),
          arrays.vector<Index>("item.support", items),
          arrays.vector<Index>("item.ratings", items),
          arrays.vector<Index>("item.popularity", items),
          arrays.indices("by_popularity", items, items),
          arrays.number("training_users")};
}

}  // namespace sparserec
