// popular: the same list for everyone.
//
//   score     s_i = the share of users who have item i
//   cost      O(ratings)

#include "recommend/model_definition.hpp"
#include "recommend/scorers/item_scores.hpp"

namespace sparserec {
namespace {

Arrays train(const Settings& settings, const TrainingData& data, const Context& /*context*/) {
  const double users = data.all_counts().shape.users;
  std::vector<float> shares;
  shares.reserve(data.items());
  for (const Index count : data.positive_counts(settings).by_item) shares.push_back(count / users);
  Arrays arrays;
  arrays.put("item.scores", std::move(shares));
  return arrays;
}

std::unique_ptr<Scorer> open(const StoredModel& model) {
  return item_scorer(model.values(Per::item, "item.scores"));
}

}  // namespace

ModelDefinition popular_model() {
  return {.name = "popular",
          .summary = "The most popular items, for everyone: the list to beat",
          .task = Task::lists,
          .explains = Explains::everyone,
          .parameters = {learn_parameter("liked")},
          .train = train,
          .open = open};
}

}  // namespace sparserec
