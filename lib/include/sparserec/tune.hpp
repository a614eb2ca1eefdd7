// Choosing a model's parameters without looking at the test ratings.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "sparserec/evaluate.hpp"

#pragma GCC visibility push(default)
namespace sparserec {

struct Trial {
  std::string model;              ///< The SPEC, with every parameter resolved.
  std::optional<Interval> value;  ///< On the validation part. Nothing if the trial failed.
  Message error;                  ///< Why it failed.
  double seconds = 0;
};

inline constexpr std::size_t max_trials = 10'000;

struct TuningOptions {
  /// A SPEC. The parameters that it gives stay fixed, and the others that have a range are
  /// searched.
  std::string model;
  /// By default "rmse" if the model predicts ratings, and otherwise "ndcg@10".
  std::string metric;
  /// A split of the training part. By default it is of the kind that cut the test part.
  std::string validation;
  /// Both count what a journal already holds. The first trial always runs to its end.
  std::size_t trials = 30;
  std::optional<double> seconds;
  bool keep_seen = false;  ///< As in EvaluationOptions, as is the next.
  bool prefixes = false;
  /// What the ratings were read with. The scale and the liked threshold that this leaves open are
  /// inferred again, from the training part alone.
  ValueOptions values;
  /// A file that records each trial, so that the same call goes on where it stopped. In a folder,
  /// the file is named after the data and the call, and is removed when the search ends.
  std::filesystem::path journal;
  /// Called after each trial that is run, with its number from 1.
  std::function<void(std::size_t, const Trial&)> on_trial;
};

struct Tuning {
  DataRecord data;  ///< Of the training part.
  std::string validation;
  std::string metric;
  std::vector<std::string> searched;  ///< The parameters' names.
  std::vector<Trial> trials;          ///< The first has the defaults.
  std::size_t best = 0;
  std::size_t resumed = 0;  ///< Trials that came from the journal.

  const std::string& model() const { return trials[best].model; }
};

/// Searches within the first fold's training part. The trials follow from that part, the options
/// and `context.seed`, and more trials only lengthen the sequence. Throws if all of them fail.
Tuning tune(const Split& split, const TuningOptions& options, const Context& context = {});

/// Throws ErrorCode::invalid_argument for options that are wrong whatever the data.
void validate_tuning(const TuningOptions& options);

}  // namespace sparserec
#pragma GCC visibility pop
