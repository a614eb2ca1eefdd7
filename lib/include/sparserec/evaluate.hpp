#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "sparserec/context.hpp"
#include "sparserec/split.hpp"

namespace sparserec {

/// The only items to rank for one user.
struct CandidateList {
  std::string user;
  std::vector<std::string> items;
};

/// A line is a user and their items, or "(user,item)" and then the other items, as in the files of
/// He et al. (2017). The encoding is as in ReadOptions.
std::vector<CandidateList> read_candidates(const std::filesystem::path& path,
                                           const std::string& encoding = {},
                                           const Context& context = {});

struct EvaluationOptions {
  /// SPECs. With none, a small set that suits the data and the memory.
  std::vector<std::string> models;
  /// Such as "rmse" and "ndcg@10". With none, the usual ones for the models and the data.
  std::vector<std::string> metrics;
  /// With none, every item that a user has not seen is ranked.
  std::vector<CandidateList> candidates;
};

/// A value and its 95% interval, with users as the unit. With one user the bounds are NaN.
struct Interval {
  double value = 0;
  double low = 0;
  double high = 0;
};

struct MetricResult {
  std::string name;
  Interval mean;  ///< Over the folds.
  /// This model less the best one, paired by user. Nothing for the best itself.
  std::optional<Interval> against_best;

  bool is_within_noise_of_best() const {
    return against_best && !(against_best->low > 0 || against_best->high < 0);
  }
};

/// Seconds and counts are sums over the folds.
struct ModelResult {
  std::string model;  ///< The SPEC, with every parameter as the first fold resolved it for all.
  std::vector<MetricResult> metrics;  ///< Those that apply to this model.
  double fit_seconds = 0;
  double test_seconds = 0;
  std::uint64_t rating_fallbacks = 0;  ///< Predictions that the baseline made.
  std::uint64_t list_fallbacks = 0;    ///< Places in lists that popular items filled.

  const MetricResult* find(const std::string& metric) const;
};

struct Winner {
  std::string metric;
  std::size_t result = 0;  ///< Its place in Evaluation::results.
};

struct Evaluation {
  std::vector<std::string> metrics;
  std::vector<ModelResult> results;    ///< In the order asked.
  std::optional<Winner> best_ratings;  ///< By the first metric of ratings.
  std::optional<Winner> best_lists;    ///< By the first metric of the accuracy of lists.
  std::uint64_t test_ratings = 0;      ///< Summed over the folds, as are the next two.
  std::uint64_t listed_users = 0;
  std::uint64_t skipped_users = 0;  ///< In the test part, with nothing relevant there.
};

/// Fits each model on each fold's training part, and judges it on the test part.
Evaluation evaluate(const Split& split, const EvaluationOptions& options = {},
                    const Context& context = {});

/// Throws ErrorCode::invalid_argument for a SPEC or a metric that is wrong whatever the data.
void validate(const EvaluationOptions& options);

}  // namespace sparserec
