#include "eval/plan.hpp"

#include <algorithm>
#include <utility>

#include "base/all_reduce.hpp"
#include "base/fail.hpp"
#include "base/loops.hpp"
#include "base/memory.hpp"
#include "data/interpret.hpp"
#include "eval/answers.hpp"
#include "eval/outside_scores.hpp"
#include "recommend/fitted_model.hpp"
#include "recommend/models/table.hpp"
#include "recommend/sizes.hpp"

namespace sparserec {
namespace {

std::vector<Metric> parse_metrics(const std::vector<std::string>& names) {
  std::vector<Metric> metrics;
  for (const std::string& name : names) {
    for (const std::string_view part : split_outside_brackets(name, ',')) {
      const Metric metric = Metric::parse(part);
      if (std::ranges::count(metrics, metric) == 0) metrics.push_back(metric);
    }
  }
  return metrics;
}

/// `named` says of each model and each table of scores whether it predicts ratings.
std::vector<Metric> usual_metrics(const std::vector<bool>& named, const Fold& fold,
                                  const EvaluationOptions& options, const Context& context) {
  const Interpretation& meaning = fold.train.interpretation();
  const std::size_t predictors = std::count(named.begin(), named.end(), true);
  if (options.prefixes) return parse_metrics({"hit@20", "mrr@20"});
  if (!options.candidates.empty()) return parse_metrics({"hit@10", "ndcg@10"});
  if (!meaning.is_explicit() || (!named.empty() && predictors == 0)) {
    return parse_metrics({"ndcg@10", "recall@10", "map@10"});
  }
  const bool wants_lists = named.empty() || predictors < named.size();
  const bool has_relevant =
      std::ranges::any_of((options.keep_seen ? fold.whole_test() : fold.test).matrix().values,
                          [&](float value) { return meaning.is_liked(value); });
  if (wants_lists && total_count(has_relevant ? 1 : 0, context) > 0) {
    return parse_metrics({"rmse", "mae", "ndcg@10"});
  }
  return parse_metrics({"rmse", "mae"});
}

std::vector<Recipe> usual_recipes(const TrainingData& data, const Questions& questions,
                                  const Context& context) {
  std::vector<Recipe> recipes;
  for (const std::string& name : default_comparison(data, questions)) {
    Recipe recipe = find_recipe(name);
    if (!recipe.can_run(context)) continue;
    recipe.resolve(data);
    // The first stays, so that a limit too small for any model is reported.
    const double needed = recipe.memory(data) + recipe.query_memory(data);
    if (recipes.empty() || fits_everywhere(needed, context)) {
      recipes.push_back(std::move(recipe));
    } else {
      context.notify(fmt::format("{} is left out: judging it needs about {} of ⟦memory⟧", name,
                                 format_bytes(context.memory_held + needed)));
    }
  }
  return recipes;
}

}  // namespace

Uses Plan::uses() const {
  return {std::ranges::any_of(metrics, &Metric::is_error), list_length() > 0};
}

std::size_t Plan::list_length() const {
  return std::ranges::max(metrics, {}, &Metric::cutoff).cutoff;
}

void validate(const EvaluationOptions& options) {
  for (const std::string& spec : options.models) find_recipe(spec);
  parse_metrics(options.metrics);
}

Plan make_plan(const EvaluationOptions& options, const Fold& first, RankAmong among,
               const Context& context) {
  const Interpretation& meaning = first.train.interpretation();
  Plan plan{.metrics = parse_metrics(options.metrics)};
  plan.recipes = mapped(options.models, find_recipe);
  std::vector<bool> predicts =
      mapped(plan.recipes, [&](const Recipe& recipe) { return recipe.predicts_ratings(meaning); });
  for (const ScoreTable& table : options.scores) {
    if (options.prefixes)
      fail(ErrorCode::invalid_argument,
           "⟦scores⟧ has one list for each user, and cannot go with ⟦prefixes⟧");
    require_one_machine(context, "judging another program's scores", "leave out ⟦scores⟧");
    predicts.push_back(OutsideScores(table, first, 1).are_predictions());
  }
  if (plan.metrics.empty()) {
    plan.metrics = usual_metrics(predicts, first, options, context);
  } else if (plan.uses().ratings) {
    for (const Recipe& recipe : plan.recipes) require_ratings(recipe, meaning);
    if (!meaning.is_explicit()) {
      fail(ErrorCode::unsupported,
           "implicit feedback has no ratings to predict; judge lists, as by ndcg@10");
    }
  }
  if (!options.candidates.empty() && !plan.uses().lists) {
    fail(ErrorCode::invalid_argument, "candidates need a metric of lists, such as hit@10");
  }

  // Where both kinds of metric are wanted, a table gets the kind that it was made for.
  const Uses wanted = plan.uses();
  for (std::size_t t = plan.recipes.size(); t < predicts.size(); ++t) {
    plan.score_uses.push_back(wanted.ratings && wanted.lists ? Uses{predicts[t], !predicts[t]}
                                                             : wanted);
  }
  require_no_doubts(first.train);

  const auto scores_unrated = [](const Recipe& recipe) {
    return recipe.definition().scores_unrated_items;
  };
  const bool has_content = std::ranges::any_of(plan.recipes, scores_unrated);
  if (has_content && !first.cut_in_time.empty() && !first.train.metadata().is_whole) {
    context.notify(
        "only the rated items were read from the table of items, so no model ranks new ones. To "
        "let them, read it with ⟦keep_unrated_items⟧");
  }
  const TrainingData data(
      training_part(first, has_content, among, options.prefixes, context),
      {wanted.ratings, wanted.lists,
       options.prefixes ? Outlook{Outlook::Kind::next_event} : outlook_of(first, context)},
      context);
  const Questions questions{among == RankAmong::cold, !first.cut_in_time.empty(),
                            options.keep_seen};
  const std::size_t models =
      predicts.empty() ? default_comparison(data, questions).size() : predicts.size();
  plan.memory = judging_memory(first, wanted, plan.list_length(), models * plan.metrics.size());
  if (options.prefixes)
    plan.memory +=
        first.whole_test().events().size() * (100.0 + sizeof(Ranked) * plan.list_length());
  const Context judging = holding(context, plan.memory);
  if (predicts.empty()) plan.recipes = usual_recipes(data, questions, judging);
  for (Recipe& recipe : plan.recipes) {
    require_cluster_support(recipe, context);
    recipe.resolve(data);
    require_room(recipe, data, holding(judging, recipe.query_memory(data)));
  }
  return plan;
}

}  // namespace sparserec
