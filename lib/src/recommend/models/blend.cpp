// blend: a weighted sum of other models. The parts are fitted once without a validation part, to
// learn the weights there, and those that earn a weight are fitted again on all the data.
//
//   rating  the baseline, plus Σ_k v_k × part k's difference from it, with v ≥ 0 by least squares
//   score   Σ_k w_k × part k's score, normalised for the query, with w chosen for NDCG
//   cost    twice that of the parts; a list also takes O(parts × items)

#include <algorithm>
#include <utility>

#include "base/fail.hpp"
#include "base/loops.hpp"
#include "base/strings.hpp"
#include "data/item_features.hpp"
#include "recommend/models/table.hpp"
#include "recommend/training/blend_weights.hpp"
#include "recommend/training/epochs.hpp"

namespace sparserec::models::blend {
namespace {

std::vector<Recipe> recipes_of(const Settings& settings) {
  constexpr std::size_t most_parts = 32;
  const std::vector<std::string_view> specs = settings.list("parts");
  if (specs.size() > most_parts || std::ranges::count(specs, "") > 0) {
    fail(ErrorCode::invalid_argument,
         "blend: parts takes 1 to {} models, as in parts=[svd:rank=40;item-knn]; got '{}'",
         most_parts, settings.text("parts"));
  }
  return mapped(specs, find_recipe);
}

std::string folder_of(const Recipe& recipe, std::size_t k) {
  return fmt::format("{}-{}", k + 1, recipe.definition().name);
}

bool is_used(const Recipe& recipe, BlendWeights weights) {
  return weights.rating > 0 || weights.list > 0 || recipe.definition().scores_unrated_items;
}

/// Without enough data for a validation part, the parts count alike.
std::vector<BlendWeights> equal_weights(std::span<const Recipe> recipes, const TrainingData& data) {
  const auto predicts = [&](const Recipe& r) { return r.predicts_ratings(data.interpretation()); };
  const double predictors = std::ranges::count_if(recipes, predicts);
  return mapped(recipes, [&](const Recipe& recipe) {
    return BlendWeights{predicts(recipe) ? 1 / predictors : 0, 1.0 / recipes.size()};
  });
}

std::vector<BlendWeights> learn_weights(std::span<const Recipe> recipes, const Fold& fold,
                                        Uses uses, const Context& context) {
  const TrainingData data(fold.train, uses, context);
  Arrays common;
  store_catalogue(data, common, context);
  const Catalogue catalogue = open_catalogue(common, data.users(), data.items());
  std::vector<Arrays> fitted;
  std::vector<BlendPart> parts;
  for (const Recipe& recipe : recipes) {
    fitted.push_back(recipe.train(data, context));
    parts.emplace_back(recipe, fitted.back(), catalogue);
  }

  std::vector<BlendWeights> weights(parts.size());
  if (uses.ratings && data.interpretation().is_explicit()) {
    const std::vector<double> learnt =
        rating_weights(parts, catalogue, data.biases(), fold.test.rated(context).matrix(), context);
    for (std::size_t k = 0; k < parts.size(); ++k) weights[k].rating = learnt[k];
  }
  if (uses.lists) {
    const std::vector<double> learnt = list_weights(parts, catalogue, fold.test.matrix(), context);
    for (std::size_t k = 0; k < parts.size(); ++k) weights[k].list = learnt[k];
  }
  return weights;
}

Arrays train(const Settings& settings, const TrainingData& data, const Context& context) {
  const std::vector<Recipe> recipes = recipes_of(settings);
  const std::optional<Fold> fold = cut_validation(data.all(), settings.real("validation"), context);
  const std::vector<BlendWeights> weights =
      fold ? learn_weights(recipes, *fold, data.uses(), context) : equal_weights(recipes, data);
  Arrays arrays;
  for (std::size_t k = 0; k < recipes.size(); ++k) {
    const std::string folder = folder_of(recipes[k], k);
    arrays.put_number(folder + ".rating_weight", weights[k].rating);
    arrays.put_number(folder + ".list_weight", weights[k].list);
    if (is_used(recipes[k], weights[k])) arrays.put_folder(folder, recipes[k].train(data, context));
  }
  return arrays;
}

std::unique_ptr<Scorer> open(const StoredModel& model) {
  const std::vector<Recipe> recipes = recipes_of(model.settings);
  std::vector<WeightedPart> parts;
  for (std::size_t k = 0; k < recipes.size(); ++k) {
    const std::string folder = folder_of(recipes[k], k);
    const BlendWeights weights{model.arrays.number(folder + ".rating_weight"),
                               model.arrays.number(folder + ".list_weight")};
    if (!is_used(recipes[k], weights)) continue;
    const StoredModel part = model.folder(folder);
    parts.push_back({{recipes[k], part.arrays, part.catalogue, part.declare}, weights});
  }
  const bool has_baseline = model.arrays.contains("baseline");
  return blend_scorer(std::move(parts), has_baseline ? model.baseline() : Baseline(),
                      model.catalogue);
}

void resolve(Settings& settings, const TrainingData& data) {
  settings.resolve("parts", fmt::format("[{};item-knn;pure-svd{}]",
                                        data.interpretation().is_explicit() ? "als" : "rp3beta",
                                        has_features(data.all()) ? ";content" : ""));
  std::vector<std::string> specs;
  for (Recipe& recipe : recipes_of(settings)) {
    recipe.resolve(data);
    specs.push_back(recipe.settings().spec());
  }
  settings.set("parts", fmt::format("[{}]", join(specs, ";")));
}

bool has_predictor(const Settings& settings) {
  return settings.is_auto("parts") ||
         std::ranges::any_of(recipes_of(settings), [](const Recipe& recipe) {
           return recipe.predicts_ratings({.feedback = Feedback::explicit_ratings});
         });
}

double memory(const Settings& settings, const TrainingData& data) {
  double bytes = 0;
  for (const Recipe& recipe : recipes_of(settings)) bytes += recipe.memory(data);
  return bytes;
}

}  // namespace

ModelDefinition definition() {
  return {.name = "blend",
          .summary = "Any other models combined, with weights learnt on a validation part",
          .task = Task::both,
          .scores_unrated_items = true,
          .parameters = {{.name = "parts",
                          .default_value = "auto",
                          .help = "the models to combine, such as [svd:rank=40;item-knn]"},
                         {.name = "validation",
                          .domain = positive_reals(0.5),
                          .default_value = "0.15",
                          .help = "share of the training data that the weights are learnt on"}},
          .predicts_ratings = has_predictor,
          .resolve = resolve,
          .memory = memory,
          .train = train,
          .open = open};
}

}  // namespace sparserec::models::blend
