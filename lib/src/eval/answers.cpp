#include "eval/answers.hpp"

#include "base/fail.hpp"

namespace sparserec {

Answers fit_and_ask(const Recipe& recipe, const Protocol& protocol, Uses wanted,
                    std::size_t list_length, SvdMemo* memo, const Context& context) {
  const Ratings train = training_part(protocol.fold(), recipe.definition().scores_unrated_items,
                                      protocol.among(), context);
  const Uses uses{wanted.ratings && recipe.predicts_ratings(train.interpretation()), wanted.lists};
  const Stopwatch stopwatch;
  const FittedModel model =
      FittedModel::fit(recipe, TrainingData(train, uses, context, memo), context);
  Answers answers{.fit_seconds = stopwatch.seconds()};
  if (uses.ratings) answers.estimates = protocol.predict(model, context);
  if (uses.lists) answers.lists = protocol.recommend(model, list_length, context);
  answers.test_seconds = stopwatch.seconds() - answers.fit_seconds;
  return answers;
}

std::optional<Measurement> measure(const Metric& metric, const Answers& answers,
                                   const Protocol& protocol, const Context& context) {
  const std::size_t given = metric.is_error() ? answers.estimates.size() : answers.lists.size();
  if (total_count(given, context) == 0) return std::nullopt;
  return metric.is_error() ? measure(metric, std::span(answers.estimates), protocol, context)
                           : measure(metric, answers.lists, protocol, context);
}

void require_relevant_items(const Protocol& protocol, std::string_view part,
                            const Context& context) {
  if (total_count(protocol.listed_users().size(), context) > 0) return;
  fail(ErrorCode::bad_data,
       "no {} rating is liked ({} and up), so lists cannot be judged; see ⟦liked⟧", part,
       protocol.fold().train.interpretation().liked);
}

}  // namespace sparserec
