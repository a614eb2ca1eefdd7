// popular: the same list for everyone.
//
//   score     s_i = the share of users who have item i
//   cost      O(ratings)

#include "linalg/csr.hpp"
#include "recommend/model_definition.hpp"
#include "recommend/scorers/item_scores.hpp"

namespace sparserec {
namespace {

Arrays train(const Settings& settings, const TrainingData& data, const Context& context) {
  const double users = count_entries(data.all().matrix(), context).shape.users;
  std::vector<float> shares;
  shares.reserve(data.items());
  for (const Index count : column_sizes(data.positives(settings), context))
    shares.push_back(count / users);
  Arrays arrays;
  arrays.put("item.scores", std::move(shares));
  return arrays;
}

std::unique_ptr<Scorer> open(const StoredModel& model) {
  return item_scorer(model.arrays.vector<float>("item.scores", model.catalogue.items));
}

}  // namespace

ModelDefinition popular_model() {
  return {.name = "popular",
          .summary = "The most popular items, for everyone: the list to beat",
          .task = Task::lists,
          .parameters = {learn_parameter("liked")},
          .train = train,
          .open = open};
}

}  // namespace sparserec
