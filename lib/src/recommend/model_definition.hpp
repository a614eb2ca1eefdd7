// What a model implements. It is one file under models/ and one line in recommend/models/table.cpp.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "recommend/parameters.hpp"
#include "recommend/scorer.hpp"
#include "recommend/stored_model.hpp"
#include "recommend/training_data.hpp"

namespace sparserec {

struct Sizes;

struct ModelDefinition {
  std::string name;
  std::string summary;
  Task task = Task::ratings;
  Explains explains = Explains::nobody;
  /// True if it can be fitted on several machines, which its trainer and TrainingData see to.
  bool scales_out = false;
  /// The `solver` that this takes, if the model has several.
  std::string scale_out_solver;
  /// True if it scores items that nobody has rated, from their features.
  bool scores_unrated_items = false;
  /// True if its lists obey a Decay, whose parameter it then gets.
  bool decays = false;
  /// True if it learns from the order of each user's events, and refuses data that has none.
  bool needs_order = false;
  std::vector<Parameter> parameters;

  /// For a model of Task::both whose settings may leave it only lists.
  bool (*predicts_ratings)(const Settings&) = nullptr;
  /// Whether an implicit count of 5 means more to it than one of 1. Unless this is set, it does
  /// not.
  bool (*uses_counts)(const Settings&) = nullptr;
  /// Resolves each "auto" by a rule on the data's size and scale. The result stands for all the
  /// folds of an evaluation, so what is learnt on a validation part belongs in `train`.
  void (*resolve)(Settings&, const TrainingData&) = nullptr;
  /// About the most bytes that `train` and `open` will hold, beside shared_memory(). It may be up
  /// to twice too high, but not too low.
  double (*memory)(const Settings&, const TrainingData&) = nullptr;
  /// What the scorer adds once all threads ask it, if that is more than a few numbers an item.
  double (*query_memory)(const Settings&, const Sizes&, Uses) = nullptr;
  /// An array with a row for each user has a name that starts with "user.": a model saved without
  /// its users drops those, and opens with Catalogue::users = 0.
  Arrays (*train)(const Settings&, const TrainingData&, const Context&) = nullptr;
  std::unique_ptr<Scorer> (*open)(const StoredModel&) = nullptr;
};

/// A ModelDefinition::open, for a scorer that is constructed from the stored model.
template <class Kind>
std::unique_ptr<Scorer> open_as(const StoredModel& model) {
  return std::make_unique<Kind>(model);
}

}  // namespace sparserec
