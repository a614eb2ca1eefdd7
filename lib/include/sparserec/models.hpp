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

/// Whose scores a model can split into a term for each item of their history.
enum class Explains {
  nobody,
  new_histories,  ///< A known user's vector is trained, and does not follow from their history.
  everyone,
  in_words,  ///< Everyone's, with a label on each term. Some terms are of no one item.
};

struct ModelDescription {
  std::string name;
  std::string summary;
  Task task = Task::ratings;
  std::vector<Parameter> parameters;
  Explains explains = Explains::nobody;  ///< At its default settings.
  bool scales_out = false;               ///< Whether it can be fitted on several machines.
  bool needs_order = false;              ///< Whether it needs times, or ValueOptions::ordered.
};

std::vector<ModelDescription> describe_models();

/// Throws if the SPEC is not valid.
ModelDescription describe_model(std::string_view spec);

}  // namespace sparserec
#pragma GCC visibility pop
