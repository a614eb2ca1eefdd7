// Which models an evaluation compares, and by which metrics.
#pragma once

#include <vector>

#include "metrics/metric.hpp"
#include "recommend/recipe.hpp"
#include "sparserec/evaluate.hpp"

namespace sparserec {

struct Plan {
  std::vector<Recipe> recipes;  ///< Resolved.
  std::vector<Metric> metrics;
  std::vector<Uses> score_uses;  ///< What each ScoreTable is judged as.
  double memory = 0;             ///< What evaluation holds beside a model and its training data.

  Uses uses() const;
  /// The largest cut-off.
  std::size_t list_length() const;
};

/// Fills in the defaults, and refuses, before anything is fitted, a model that cannot give a metric
/// that was asked for or would not fit in memory.
Plan make_plan(const EvaluationOptions& options, const Fold& first, RankAmong among,
               const Context& context);

}  // namespace sparserec
