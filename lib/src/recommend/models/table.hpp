#pragma once

#include <span>
#include <string_view>

#include "recommend/recipe.hpp"

namespace sparserec {

std::span<const ModelDefinition> all_models();

/// Throws ErrorCode::invalid_argument for an unknown name or a bad parameter.
Recipe find_recipe(std::string_view spec);

// The choices that are made when no model is named.

/// What an evaluation asks for, besides unseen items that others have.
struct Questions {
  bool of_cold_items = false;
  bool of_the_future = false;
  bool of_seen_items = false;
};

/// The one to fit.
inline constexpr std::string_view default_model_name = "auto";
/// Those to compare, the least demanding first. Where lists are judged, they include the one that
/// would be fitted to all the data. Each question adds the models that suit it.
std::vector<std::string> default_comparison(const TrainingData& data, const Questions& questions);

}  // namespace sparserec
