#include "recommend/models/parts.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "base/loops.hpp"
#include "base/strings.hpp"
#include "recommend/fitted_model.hpp"
#include "recommend/models/table.hpp"
#include "recommend/sizes.hpp"
#include "recommend/training/choices.hpp"
#include "recommend/training/validation.hpp"

namespace sparserec {

std::vector<Recipe> part_recipes(const Settings& settings) {
  constexpr std::size_t most_parts = 32;
  const std::vector<std::string_view> specs = settings.list("parts");
  if (specs.size() > most_parts || std::ranges::count(specs, "") > 0) {
    fail(ErrorCode::invalid_argument,
         "{}: parts takes 1 to {} models, as in parts=[pure-svd:rank=40;item-knn]; got '{}'",
         settings.name(), most_parts, settings.text("parts"));
  }
  return mapped(specs, find_recipe);
}

void resolve_parts(Settings& settings, const TrainingData& data,
                   const std::vector<std::string>& usual) {
  settings.resolve("parts", fmt::format("[{}]", join(usual, ";")));
  std::vector<std::string> specs;
  for (Recipe& recipe : part_recipes(settings)) {
    if (recipe.definition().needs_order && settings.text("split") == "holdout") {
      fail(ErrorCode::invalid_argument,
           "{}: a holdout loses the order that {} needs. Give split=last", settings.name(),
           recipe.definition().name);
    }
    require_cluster_support(recipe, data.context());
    recipe.resolve(data);
    specs.push_back(recipe.settings().spec());
  }
  settings.set("parts", fmt::format("[{}]", join(specs, ";")));
}

std::string part_folder(const Recipe& recipe, std::size_t k) {
  return fmt::format("{}-{}", k + 1, recipe.definition().name);
}

FittedPart open_part(const StoredModel& model, const Recipe& recipe, std::size_t k) {
  const StoredModel part = model.folder(part_folder(recipe, k));
  return {recipe, recipe.open(part.arrays, part.catalogue, part.declare)};
}

double parts_memory(const Settings& settings, const TrainingData& data, bool has_signals) {
  const std::vector<Recipe> recipes = part_recipes(settings);
  // The parts' arrays stay while the next is fitted.
  const double users = settings.real("users");
  double bytes = users == 0 ? 0
                            : ValidationFolds::memory(data) +
                                  choices_memory(data, users, recipes.size(), has_signals);
  for (const Recipe& recipe : recipes) bytes += recipe.own_memory(data);
  return bytes + parts_query_memory(settings, Sizes(data), data.uses());
}

double parts_query_memory(const Settings& settings, const Sizes& n, Uses uses) {
  const std::vector<Recipe> recipes = part_recipes(settings);
  double bytes = uses.lists ? n.threads * part_scores_memory(recipes.size(), n.items) : 0;
  for (const Recipe& recipe : recipes) bytes += recipe.query_memory(n, uses);
  return bytes;
}

}  // namespace sparserec
