#include "eval/plan.hpp"

#include <algorithm>
#include <utility>

#include "base/fail.hpp"
#include "base/memory.hpp"
#include "models/table.hpp"
#include "serving/fitted_model.hpp"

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

std::vector<Metric> usual_metrics(const std::vector<Recipe>& named, const Fold& fold,
                                  bool has_candidates) {
  const Interpretation& meaning = fold.train.interpretation();
  const std::size_t predictors = std::ranges::count_if(
      named, [&](const Recipe& recipe) { return recipe.predicts_ratings(meaning); });
  if (has_candidates) return parse_metrics({"hit@10", "ndcg@10"});
  if (!meaning.is_explicit() || (!named.empty() && predictors == 0)) {
    return parse_metrics({"ndcg@10", "recall@10", "map@10"});
  }
  const bool wants_lists = named.empty() || predictors < named.size();
  const bool has_relevant = std::ranges::any_of(
      fold.test.matrix().values, [&](float value) { return meaning.is_liked(value); });
  if (wants_lists && has_relevant) return parse_metrics({"rmse", "mae", "ndcg@10"});
  return parse_metrics({"rmse", "mae"});
}

std::vector<Recipe> usual_recipes(const TrainingData& data, const Context& context) {
  std::vector<std::string> names;
  if (data.uses().ratings) names = {"baseline", "svd", "funk-svd"};
  names.emplace_back("item-knn");
  if (data.uses().lists) names.insert(names.end(), {"popular", "pure-svd", "ials"});
  // EASE inverts an items × items matrix, so it is quick on a small catalogue only.
  if (!data.uses().ratings) names.emplace_back(data.shape().items <= 5000 ? "ease" : "rp3beta");

  std::vector<Recipe> recipes;
  for (const std::string& name : names) {
    Recipe recipe = find_recipe(name);
    recipe.resolve(data);
    // The first stays, so that a limit too small for any model is reported.
    if (recipes.empty() || recipe.memory(data) <= memory_limit(context)) {
      recipes.push_back(std::move(recipe));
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

Plan make_plan(const EvaluationOptions& options, const Fold& first, const Context& context) {
  const Interpretation& meaning = first.train.interpretation();
  Plan plan{.metrics = parse_metrics(options.metrics)};
  for (const std::string& spec : options.models) plan.recipes.push_back(find_recipe(spec));
  if (plan.metrics.empty()) {
    plan.metrics = usual_metrics(plan.recipes, first, !options.candidates.empty());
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

  const TrainingData data(first.train, plan.uses(), context);
  if (plan.recipes.empty()) plan.recipes = usual_recipes(data, context);
  for (Recipe& recipe : plan.recipes) {
    recipe.resolve(data);
    require_room(recipe, data, context);
  }
  return plan;
}

}  // namespace sparserec
