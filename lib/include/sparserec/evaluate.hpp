#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "sparserec/context.hpp"
#include "sparserec/split.hpp"

#pragma GCC visibility push(default)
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

/// Another program's answers: predicted ratings, or scores to rank by.
struct ScoreTable {
  struct Entry {
    Index user = 0;  ///< Places in `users` and `items`.
    Index item = 0;
    float score = 0;         ///< NaN where the program had no estimate.
    std::uint16_t fold = 0;  ///< Counted from 1. At 0 it stands for every fold.
    bool fallback = false;
  };

  std::string name;
  std::vector<std::string> users;
  std::vector<std::string> items;
  std::vector<Entry> entries;
};

/// Rows of user, item and score, or a TREC run. Under a header, columns are found by name; "fold"
/// and "fallback" are read too, and "rank" serves where there is no score.
ScoreTable read_scores(const std::filesystem::path& path, const std::string& encoding = {},
                       const Context& context = {});

/// Which unseen items a list is chosen from.
enum class RankAmong {
  all,
  cold,  ///< Those with no training data. No other test item is then relevant.
};

struct EvaluationOptions {
  /// SPECs. With none and no scores, a small set that suits the data and the memory.
  std::vector<std::string> models;
  /// Such as "rmse" and "ndcg@10". With none, the usual ones for the models and the data.
  std::vector<std::string> metrics;
  /// With none, every item that a user has not seen is ranked.
  std::vector<CandidateList> candidates;
  /// Judged like the models, and reported after them.
  std::vector<ScoreTable> scores;
  /// By default `cold` for the `items` split, and otherwise `all`.
  std::optional<RankAmong> rank_among;
  /// Lists may hold what a user has seen, and the test part's repeats of training pairs count.
  bool keep_seen = false;
  /// Each test event is predicted from all of its user's events before it, in a list of its own.
  bool prefixes = false;
};

/// A value and its 95% interval, with users as the unit. If a fold has one user the bounds are NaN.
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
  std::vector<double> by_fold;
  /// For the accuracy of lists after a cut in time, where there are such users. A new one has no
  /// event before the cut.
  std::optional<Interval> new_users;
  std::optional<Interval> returning_users;

  bool is_within_noise_of_best() const {
    return against_best && !(against_best->low > 0 || against_best->high < 0);
  }
};

/// Seconds and counts are sums over the folds.
struct ModelResult {
  /// The SPEC, with every parameter as the first fold resolved it for all; or a ScoreTable's name.
  std::string model;
  std::vector<MetricResult> metrics;  ///< Those that apply to this model.
  double fit_seconds = 0;
  double test_seconds = 0;
  std::uint64_t rating_fallbacks = 0;  ///< Predictions that the baseline made.
  std::uint64_t list_fallbacks = 0;    ///< Places in lists that popular items filled.
  bool is_outside = false;             ///< From a ScoreTable, so its seconds say nothing.

  const MetricResult* find(const std::string& metric) const;
};

struct Winner {
  std::string metric;
  std::size_t result = 0;  ///< Its place in Evaluation::results.
};

/// Identifies the ratings that a result came from.
struct DataRecord {
  /// Of every pair's ids, value and time, whatever the file's layout and the order of its lines.
  std::uint64_t checksum = 0;
  std::uint64_t ratings = 0;
  Index users = 0;
  Index items = 0;
  Interpretation interpretation;
  Readers readers;
};

/// One returning user in the last fold of a cut in time. Items go by title, or else by id.
struct ExampleUser {
  struct Pick {
    std::string item;
    bool is_hit = false;
  };

  std::vector<std::string> history;      ///< The latest few, the last first.
  std::vector<std::vector<Pick>> lists;  ///< The top of each result's.
};

struct Evaluation {
  DataRecord data;  ///< Of what was split.
  std::string split;
  std::vector<std::uint64_t> test_checksums;  ///< One for each fold.
  std::vector<std::string> metrics;
  std::vector<ModelResult> results;    ///< In the order asked.
  std::optional<Winner> best_ratings;  ///< By the first metric of ratings.
  std::optional<Winner> best_lists;    ///< By the first metric of the accuracy of lists.
  std::uint64_t test_ratings = 0;      ///< Summed over the folds, as are the next two.
  std::uint64_t listed_users = 0;
  std::uint64_t skipped_users = 0;  ///< In the test part, with nothing relevant there.
  std::vector<std::string> notes;   ///< What was left out of the ScoreTables, and why.
  RankAmong rank_among = RankAmong::all;
  bool keep_seen = false;
  std::uint64_t repeats = 0;  ///< Test pairs that training has too, judged only under `keep_seen`.
  bool is_cut_in_time = false;
  std::uint64_t new_users = 0;  ///< Among `listed_users`, after a cut in time.
  std::vector<Window> windows;  ///< Of a backtest, one for each fold.
  std::vector<ExampleUser> examples;
  bool prefixes = false;  ///< `listed_users` then counts the prefixes.
};

/// Fits each model on each fold's training part, and judges it on the test part.
Evaluation evaluate(const Split& split, const EvaluationOptions& options = {},
                    const Context& context = {});

/// How accuracy moves with rank: `svd` for a metric of ratings, or else `pure-svd`, at ranks 1, 2,
/// 4 and so on to 64, on the first fold and from one decomposition. It passes over the models and
/// the scores of `options`.
Evaluation evaluate_ranks(const Split& split, const std::string& metric,
                          const EvaluationOptions& options = {}, const Context& context = {});

/// Throws ErrorCode::invalid_argument for a SPEC or a metric that is wrong whatever the data.
void validate(const EvaluationOptions& options);

/// Every metric, with those of lists at the given cut-off.
std::vector<std::string> metric_names(std::size_t cutoff);

}  // namespace sparserec
#pragma GCC visibility pop
