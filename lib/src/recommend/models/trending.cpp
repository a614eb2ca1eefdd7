// trending: what has been popular lately, for everyone.
//
//   score     s_i ∝ Σ_{users u of i} 2^(−age of u's latest event of i / half_life)
//   cost      O(ratings)

#include "recommend/model_definition.hpp"
#include "recommend/scorers/common_list.hpp"
#include "recommend/training/recency.hpp"

namespace sparserec::models::trending {
namespace {

Arrays train(const Settings& settings, const TrainingData& data, const Context& context) {
  const double half_life = settle_half_life(settings, "half_life", context, [&] {
    return learn_trend_half_life(PaceTrials(data), data.items());
  });
  Arrays arrays;
  arrays.put("item.scores", trend_scores(data, half_life));
  arrays.put_number("half_life", half_life);
  return arrays;
}

class TrendScorer final : public CommonListScorer {
 public:
  using CommonListScorer::CommonListScorer;

  std::span<const float> fallback_scores() const override { return scores_; }
};

}  // namespace

ModelDefinition definition() {
  return {.name = "trending",
          .summary = "What has been popular lately, for everyone: the list to beat on a log",
          .task = Task::lists,
          .explains = Explains::everyone,
          .scales_out = true,
          .parameters = {half_life_parameter("half_life",
                                             "days in which an event loses half its weight")},
          .memory = [](const Settings& /*settings*/,
                       const TrainingData& data) { return trend_memory(data); },
          .train = train,
          .open = open_as<TrendScorer>};
}

}  // namespace sparserec::models::trending
