// What auto and blend share as models: the list of their parts.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "recommend/recipe.hpp"
#include "recommend/scorers/part_scores.hpp"

namespace sparserec {

inline Parameter parts_parameter() {
  return {.name = "parts",
          .default_value = "auto",
          .help = "the models to combine, such as [pure-svd:rank=40;item-knn]"};
}

std::vector<Recipe> part_recipes(const Settings& settings);
/// Takes `usual` unless the parts were given, and resolves each.
void resolve_parts(Settings& settings, const TrainingData& data,
                   const std::vector<std::string>& usual);

/// Where the arrays of part k stand: "1-ease".
std::string part_folder(const Recipe& recipe, std::size_t k);
FittedPart open_part(const StoredModel& model, const Recipe& recipe, std::size_t k);

/// Of fitting the parts and learning their weights.
double parts_memory(const Settings& settings, const TrainingData& data, bool has_signals);
double parts_query_memory(const Settings& settings, const Sizes& n, Uses uses);

}  // namespace sparserec
