// popular: the same list for everyone.
//
//   score     s_i = the share of users who have item i
//   cost      O(ratings)

#include "base/loops.hpp"
#include "recommend/model_definition.hpp"

namespace sparserec::models::popular {
namespace {

Arrays train(const Settings& settings, const TrainingData& data, const Context& /*context*/) {
  const double users = data.all_counts().shape.users;
  const auto share = [&](Index count) -> float { return count / users; };
  Arrays arrays;
  arrays.put("item.scores", mapped(data.positive_counts(settings).by_item, share));
  return arrays;
}

class PopularityScorer final : public Scorer {
 public:
  explicit PopularityScorer(const StoredModel& model)
      : shares_(model.values(Per::item, "item.scores")) {}

  void rank(std::span<const Query> /*queries*/, std::span<ScoreSink* const> sinks) const override {
    for (ScoreSink* const sink : sinks) sink->offer_run(0, shares_);
  }

  std::optional<Explanation> explain(const Query& /*query*/, Index item) const override {
    return Explanation{.base = shares_[item]};
  }

 private:
  std::span<const float> shares_;
};

}  // namespace

ModelDefinition definition() {
  return {.name = "popular",
          .summary = "The most popular items, for everyone: the list to beat",
          .task = Task::lists,
          .explains = Explains::everyone,
          .parameters = {learn_parameter("liked")},
          .train = train,
          .open = open_as<PopularityScorer>};
}

}  // namespace sparserec::models::popular
