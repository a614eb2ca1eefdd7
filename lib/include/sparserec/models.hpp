// The kinds of model, and the parameters that their SPECs take.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sparserec/parameter.hpp"

#pragma GCC visibility push(default)
namespace sparserec {

enum class Task {
  ratings,  ///< Predicts ratings, and makes lists from them. It needs explicit feedback.
  lists,    ///< Ranks items, from either kind of feedback.
  both,     ///< Ranks items, and on explicit feedback predicts ratings too.
};

struct ModelDescription {
  std::string name;
  std::string summary;
  Task task = Task::ratings;
  std::vector<Parameter> parameters;
};

std::vector<ModelDescription> describe_models();

/// Throws if the SPEC is not valid.
ModelDescription describe_model(std::string_view spec);

}  // namespace sparserec
#pragma GCC visibility pop
