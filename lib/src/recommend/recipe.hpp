#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "recommend/model_definition.hpp"

namespace sparserec {

/// A kind of model with its settings: the steps from a SPEC to a scorer, with their checks.
class Recipe {
 public:
  Recipe(const ModelDefinition& definition, std::string_view spec);

  const ModelDefinition& definition() const { return *definition_; }
  const Settings& settings() const { return settings_; }
  bool predicts_ratings(const Interpretation& interpretation) const;
  bool uses_counts() const;
  /// Whether its model runs under this context, which may be a cluster's.
  bool can_run(const Context& context) const;
  bool suits(const Interpretation& interpretation) const;

  /// Throws if the data is in doubt or does not suit the model. Leaves no parameter at "auto".
  void resolve(const TrainingData& data);

  // These take a resolved recipe.
  /// The peak of fitting: shared_memory(), and the model's own.
  double memory(const TrainingData& data) const;
  double own_memory(const TrainingData& data) const;
  /// What asking the fitted model adds.
  double query_memory(const TrainingData& data) const;
  double query_memory(const Sizes& sizes, Uses uses) const;
  Arrays train(const TrainingData& data, const Context& context) const;
  std::unique_ptr<Scorer> open(const Arrays& arrays, const Catalogue& catalogue,
                               const DeclareTable& declare = ignore_tables) const;

  /// The scorer's ratings, clipped to the scale. An item that it cannot score has `no_estimate`.
  std::vector<float> predict(const Scorer& scorer, const Catalogue& catalogue, const Query& query,
                             std::span<const Index> items) const;
  /// Whether the scorer has anything to go on for this query's list.
  bool can_rank(const Query& query) const;
  /// The model's own scores place an item in a list only if its count reaches the minimum.
  struct Evidence {
    std::span<const Index> counts;
    Index minimum = 0;
  };
  Evidence evidence(const Catalogue& catalogue) const;

 private:
  const ModelDefinition* definition_;
  Settings settings_;
};

/// Says which of the models take no account of the counts, if the data has any.
void notify_of_ignored_counts(std::span<const Recipe> recipes, const Interpretation& interpretation,
                              const Context& context);

/// Adds the parameters that every model of its task has.
ModelDefinition with_common_parameters(ModelDefinition definition);

}  // namespace sparserec
