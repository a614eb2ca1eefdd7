// b_u(t): how a known user's bias differs in each period in which they rated.
#pragma once

#include <array>
#include <limits>
#include <vector>

#include "recommend/model_definition.hpp"

namespace sparserec {

/// In seconds: a day, a session, and about one page of a form.
inline constexpr std::array<Time, 3> bias_periods{86400, 600, 10};

constexpr Index period_count(Time length) { return std::numeric_limits<Time>::max() / length + 1; }

struct PeriodBiases {
  Time length = 0;      ///< One of bias_periods.
  SparseMatrix biases;  ///< Users × periods.
};

/// Each user's mean of b_u(t) over their ratings, where the levels add up. It stands in where no
/// time is given, so the user's constant bias must include it.
std::vector<float> mean_time_biases(std::span<const PeriodBiases> levels, const Ratings& rated);

class TimeBiases {
 public:
  static void store(std::vector<PeriodBiases> levels, const Ratings& rated, Arrays& arrays);
  /// The model need not have any.
  explicit TimeBiases(const StoredModel& model);

  /// Moves the ratings whose times the query gives.
  void add(const Query& query, std::span<const Index> items, std::span<float> ratings) const;

 private:
  std::span<const float> means_;
  std::vector<std::pair<Time, SparseView>> levels_;
};

}  // namespace sparserec
