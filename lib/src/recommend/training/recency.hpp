// How fast a log moves on, learnt by backtests within the training data.
#pragma once

#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/function_ref.hpp"
#include "recommend/decay.hpp"
#include "recommend/training_data.hpp"

namespace sparserec {

inline Parameter half_life_parameter(std::string name, std::string help) {
  return {std::move(name), positive_reals(1e6), "learnt", {}, std::move(help)};
}

/// A half-life that no log outlasts, in days.
inline constexpr double no_decay = 1e6;

/// The training data's own latest windows, on a sample of the users if there are very many events.
class PaceTrials {
 public:
  explicit PaceTrials(const TrainingData& data);

  /// None if the times do not allow any.
  std::span<const Window> windows() const { return windows_; }
  /// In days, the longest first, each half the one before.
  std::span<const double> half_lives() const { return half_lives_; }
  /// Visits each user of the sample, with their liked events in order of item, and then of time.
  void for_each_user(FunctionRef<void(const EventRow&)> visit) const;
  /// Makes sums over the users that were visited here into those over the whole sample.
  void sum_over_sample(std::span<double> sums) const;

 private:
  const TrainingData& data_;
  std::vector<Window> windows_;
  std::vector<double> half_lives_;
};

/// The half-life under which the items that trend before a window are most often new to its users.
double learn_trend_half_life(const PaceTrials& trials, Index items);

/// Of that, and of trend_scores: a number for each item and half-life, and the counts of
/// end_of_log.
inline double trend_memory(const TrainingData& data) { return 150.0 * data.items() + 1e6; }

/// The value of a half_life_parameter, or else what `learn` finds, of which it then gives notice.
double settle_half_life(const Settings& settings, std::string_view name, const Context& context,
                        FunctionRef<double()> learn);

/// For each item, Σ decay over the users who like it, by their latest event, as a share of the same
/// sum over all users. Without times that is the share of the users.
std::vector<float> trend_scores(const TrainingData& data, double half_life_days);

/// For each item, the share of its users who came back to it, shrunk to the share over all items.
/// Without times, a count above 1 is a return to the item.
std::vector<float> return_rates(const TrainingData& data);

}  // namespace sparserec
