// From a fold to what the ranker learns on: the parts are fitted on its training part, and each
// user of its test part chooses among their best items.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "recommend/scorers/part_scores.hpp"
#include "recommend/training/item_signals.hpp"
#include "recommend/training/ranker.hpp"

namespace sparserec {

/// An ensemble's parts, fitted on a validation fold.
struct TrialFit {
  TrialFit(std::span<const Recipe> recipes, Fold validation, Uses uses, const Context& context);

  Fold fold;
  TrainingData data;
  Arrays common;
  Catalogue catalogue;
  std::vector<Arrays> arrays;  ///< Of each part.
  std::vector<FittedPart> parts;
  SparseMatrix relevant;  ///< The liked entries of the test part, repeats included.
};

struct ChoiceOptions {
  /// The features are each part's curves, and with these each OwnSignal and then each ItemSignal.
  const ItemSignals* signals = nullptr;
  bool offers_unrated = true;
  std::size_t most = 0;
};

/// For users in a random order, but only those who chose a candidate.
std::vector<UserChoice> gather_choices(const TrialFit& trial, const ChoiceOptions& options,
                                       const Context& context);

double choices_memory(const TrainingData& data, double most, std::size_t parts, bool has_signals);

}  // namespace sparserec
