// Adds to another scorer's ratings a known user's bias at the time that each is asked for.
#pragma once

#include <array>
#include <limits>
#include <memory>
#include <vector>

#include "recommend/model_definition.hpp"

namespace sparserec {

/// In seconds: a day, a sitting, and about one page of a form.
inline constexpr std::array<Time, 3> bias_periods{86400, 600, 10};

constexpr Index period_count(Time length) { return std::numeric_limits<Time>::max() / length + 1; }

struct PeriodBiases {
  Time length = 0;      ///< One of bias_periods.
  SparseMatrix biases;  ///< Users × periods.
};

struct DatedBiases {
  DatedBiases(std::vector<PeriodBiases> periods, const Ratings& rated);

  std::vector<PeriodBiases> levels;  ///< They add up.
  /// Each user's mean over their ratings. It stands in where no time is given, so the other
  /// scorer's biases must include it.
  std::vector<float> usual;
};

void store_dated_biases(DatedBiases biases, Arrays& arrays);

/// `undated` itself, if the model has no dated biases.
std::unique_ptr<Scorer> dated_scorer(const StoredModel& model, std::unique_ptr<Scorer> undated);

}  // namespace sparserec
