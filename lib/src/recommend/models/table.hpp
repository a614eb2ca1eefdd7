#pragma once

#include <span>
#include <string_view>

#include "recommend/recipe.hpp"

namespace sparserec {

std::span<const ModelDefinition> all_models();

/// Throws ErrorCode::invalid_argument for an unknown name or a bad parameter.
Recipe find_recipe(std::string_view spec);

}  // namespace sparserec
