// The folds on which an ensemble learns its weights: the training data, cut as the future will be.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "recommend/training_data.hpp"
#include "sparserec/split.hpp"

namespace sparserec {

/// Adds `split`, `validation` and `users`.
std::vector<Parameter> with_validation_parameters(std::vector<Parameter> parameters);

/// Whether the data has times, and users that are more than visits.
bool has_returning_users(const TrainingData& data);

/// Chooses `split` by the data's Outlook, and throws if one that was given does not suit the data.
/// Where the future is asked for, it backtests if it can and `may_backtest`.
void resolve_validation(Settings& settings, const TrainingData& data, bool may_backtest);

/// Of large data it takes a sample of the users, and a single window. Each process of a cluster
/// gets the whole sample, and learns from it what one process would.
class ValidationFolds {
 public:
  /// `days` is the length of a window, or 0 to follow the log's pace.
  ValidationFolds(const Settings& settings, const TrainingData& data, double days,
                  const Context& context);

  /// None, if the data is too small to cut.
  std::size_t size() const { return split_ ? split_->size() : 0; }
  /// Oldest first. Nothing, if a part would be empty, or an early window has under half of the data
  /// before it.
  std::optional<Fold> fold(std::size_t number) const;
  /// Of the users, in the sample.
  double share() const { return share_; }
  /// For this process alone, and without notices, which would speak of data that the caller never
  /// saw.
  const Context& context() const { return context_; }

  /// What the sample and one fold of it take, as training data.
  static double memory(const TrainingData& data);

 private:
  Context context_;
  double share_;
  Offset events_ = 0;
  std::optional<Split> split_;
};

}  // namespace sparserec
