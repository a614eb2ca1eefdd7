// An experiment: data, a protocol, models, and the values that they should give.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sparserec/workbench/describe.hpp"
#include "sparserec/workbench/value.hpp"

#pragma GCC visibility push(default)
namespace sparserec::workbench {

/// A published value.
struct Target {
  std::string metric;
  double value = 0;
  std::string goal;  ///< "match" it from both sides, or "reach" it with any value that is as good.
  double tolerance = 0;
  std::string source;
};

struct ExperimentRow {
  std::string name;
  std::string model;                ///< A SPEC, unless the experiment is of retrieval.
  std::optional<std::size_t> rank;  ///< Of retrieval.
  std::vector<Target> targets;
};

struct Experiment {
  std::string name;
  std::string summary;
  /// A set of the catalogue, or a path from `home`.
  std::string data;
  /// The folder of a user's own file.
  std::optional<std::filesystem::path> home;
  /// By their parts, such as "train" and "queries", and named from the data's folder.
  std::map<std::string, std::string> files;
  /// By name: the split, and the options of reading.
  std::map<std::string, std::string> options;
  std::uint64_t seed = 0;
  std::vector<std::string> metrics;  ///< With every one that has a target.
  std::vector<ExperimentRow> rows;
  /// An experiment on several sets has only these. Each is named after its summary.
  std::vector<Experiment> tables;

  bool is_retrieval() const { return files.contains("documents"); }
};

/// Those that are built in.
std::vector<Experiment> shipped_experiments();

/// A shipped experiment, or else the file at that path.
Experiment find_experiment(const std::string& name);

/// One of our values, and perhaps what it should be.
struct Comparison {
  std::size_t row = 0;  ///< Its place in Experiment::rows.
  std::string metric;
  Interval ours;
  std::optional<Target> target;

  bool is_miss() const;
  /// "matched", "reached" or "MISS". Nothing without a target.
  std::optional<std::string> status() const;
};

struct RowOutcome {
  std::string name;
  Message model;  ///< With every parameter resolved.
  double seconds = 0;
};

struct Outcome {
  std::vector<RowOutcome> rows;
  /// One for each target. A row that has none gets one for each metric.
  std::vector<Comparison> comparisons;
  Record run;  ///< What it takes to get the same digits again.

  std::size_t misses() const;
};

struct ExperimentOptions {
  /// The folder that holds the data sets. With one, nothing is downloaded.
  std::optional<std::filesystem::path> data;
  /// In place of the experiment's own. That of the context is not used.
  std::optional<std::uint64_t> seed;
};

/// Checks the SPECs and the metrics before it looks for the data. A miss is no error. Of several
/// tables, one whose files cannot be had is left out, with a notice.
Outcome run_experiment(const Experiment& experiment, const ExperimentOptions& options = {},
                       const Context& context = {});

std::vector<Record> comparison_records(const Outcome& outcome,
                                       const Spelling& spelling = with_keywords);
Record experiment_record(const Experiment& experiment, const Outcome& outcome,
                         const Spelling& spelling = with_keywords);

}  // namespace sparserec::workbench
#pragma GCC visibility pop
