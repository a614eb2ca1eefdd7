// popular: the same list for everyone.
//
//   score     s_i = the share of users who have item i
//   cost      O(ratings)

#include "base/loops.hpp"
#include "recommend/model_definition.hpp"
#include "recommend/scorers/common_list.hpp"

namespace sparserec::models::popular {
namespace {

Arrays train(const Settings& settings, const TrainingData& data, const Context& /*context*/) {
  const double users = data.all_counts().shape.users;
  const auto share = [&](Index count) -> float { return count / users; };
  Arrays arrays;
  arrays.put("item.scores", mapped(data.positive_counts(settings).by_item, share));
  return arrays;
}

}  // namespace

ModelDefinition definition() {
  return {.name = "popular",
          .summary = "The most popular items, for everyone: the list to beat",
          .task = Task::lists,
          .explains = Explains::everyone,
          .scales_out = true,
          .parameters = {learn_parameter("liked")},
          .train = train,
          .open = open_as<CommonListScorer>};
}

}  // namespace sparserec::models::popular
