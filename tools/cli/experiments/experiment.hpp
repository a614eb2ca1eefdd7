// An experiment: data, a protocol, models, and the values that they should give.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace sparserec::cli {

struct Target {
  std::string metric;
  double value = 0;
  /// A record is reached by any value that is as good. Another value is matched from both sides.
  bool is_record = false;
};

struct ExperimentRow {
  std::string name;
  std::string model;                ///< A SPEC, unless the experiment is of retrieval.
  std::optional<std::size_t> rank;  ///< Of retrieval.
  std::vector<Target> targets;
  double tolerance = 0;
  std::string source;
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
  /// Those of evaluate, without their dashes: the split, and how the data is read.
  std::map<std::string, std::string> options;
  std::uint64_t seed = 0;
  std::vector<std::string> metrics;  ///< With every one that has a target.
  std::vector<ExperimentRow> rows;

  bool is_retrieval() const { return files.contains("documents"); }
};

/// Those of datasets/experiments.
std::vector<Experiment> shipped_experiments();

/// A shipped experiment, or else the file at that path.
Experiment find_experiment(const std::string& name);

}  // namespace sparserec::cli
