#include <algorithm>
#include <fstream>
#include <stdexcept>
#include <utility>

#include "base/fail.hpp"
#include "base/strings.hpp"
#include "sparserec/workbench/experiments.hpp"
#include "sparserec/workbench/options.hpp"
#include "workbench/json.hpp"

namespace sparserec::workbench {
namespace {

using Names = std::vector<std::string>;

constexpr std::uintmax_t max_file_bytes = 1 << 20;
constexpr int max_depth = 8;

constexpr std::pair<const char*, const char*> built_in_experiments[] = {
#include "embedded/experiments.inc"
};

void require(bool holds, const std::string& rule) {
  if (!holds) throw std::runtime_error(rule);
}

/// A misspelt "match" must not turn a check off.
void require_known_keys(const Json& object, const std::string& what, const Names& known) {
  require(object.is_object(), what + " must be an object, in braces");
  for (const auto& entry : object.items()) {
    require(std::ranges::count(known, entry.key()) > 0,
            fmt::format("{} has an unknown key '{}'.{}", what, entry.key(),
                        did_you_mean(entry.key(), known)));
  }
}

template <class T>
T get(const Json& object, const std::string& key, T otherwise = {}) {
  if (!object.contains(key)) return otherwise;
  try {
    require(!std::is_unsigned_v<T> || object.at(key).is_number_unsigned(),
            fmt::format("'{}' must be a whole number", key));
    return object.at(key).get<T>();
  } catch (const Json::type_error& error) {
    throw std::runtime_error(fmt::format("'{}': {}", key, error.what()));
  }
}

std::map<std::string, std::string> texts(const Json& file, const std::string& key,
                                         const Names& known) {
  const Json object = get(file, key, Json::object());
  require_known_keys(object, key, known);
  std::map<std::string, std::string> found;
  for (const auto& entry : object.items()) {
    found[entry.key()] = entry.value().is_number() || entry.value().is_boolean()
                             ? entry.value().dump()
                             : get<std::string>(object, entry.key());
  }
  return found;
}

ExperimentRow parse_row(const Json& entry, const Json& file, bool is_retrieval) {
  require_known_keys(
      entry, "a row",
      {"name", is_retrieval ? "rank" : "model", "match", "reach", "tolerance", "source"});
  ExperimentRow row{.model = get<std::string>(entry, "model", is_retrieval ? "lsi" : "")};
  const double tolerance = get(entry, "tolerance", get<double>(file, "tolerance"));
  const std::string source = get(entry, "source", get<std::string>(file, "source"));
  require(!row.model.empty(), "each row needs a model");
  require(tolerance >= 0, "a tolerance cannot be negative");
  row.name = get(entry, "name", row.model);
  if (entry.contains("rank")) row.rank = get<std::size_t>(entry, "rank");
  for (const std::string goal : {"match", "reach"}) {
    const Json values = get(entry, goal, Json::object());
    require(values.is_object(), fmt::format(R"('{}' must be as in {{"rmse": 0.934}})", goal));
    for (const auto& value : values.items()) {
      row.targets.push_back(
          {value.key(), get<double>(values, value.key()), goal, tolerance, source});
    }
  }
  return row;
}

Experiment parse_experiment(std::string name, const Json& file);

Experiment parse_tables(const std::string& name, const Json& file) {
  require_known_keys(file, "an experiment with tables", {"summary", "tables"});
  require(file.at("tables").is_array() && !file.at("tables").empty(),
          "'tables' must list at least one experiment");
  Experiment experiment{.name = name, .summary = get<std::string>(file, "summary")};
  Names sets;
  for (const Json& table : file.at("tables")) {
    require(!table.contains("tables"), "a table cannot have tables");
    const Experiment& added = experiment.tables.emplace_back(parse_experiment(name, table));
    if (std::ranges::count(sets, added.data) == 0) sets.push_back(added.data);
  }
  experiment.data = join(sets, ", ");
  return experiment;
}

Experiment parse_experiment(std::string name, const Json& file) {
  if (file.contains("tables")) return parse_tables(name, file);
  require_known_keys(file, "the experiment",
                     {"summary", "data", "files", "split", "options", "seed", "metrics", "source",
                      "tolerance", "rows"});
  Names reading = names_of(options_of_reading());
  reading.insert(reading.end(), {"keep-seen", "prefixes"});
  std::erase(reading, "items");
  Experiment experiment{.name = std::move(name),
                        .summary = get<std::string>(file, "summary"),
                        .data = get<std::string>(file, "data"),
                        .files = texts(file, "files",
                                       {"train", "test", "candidates", "items", "documents",
                                        "queries", "judgements"}),
                        .options = texts(file, "options", reading),
                        .seed = get<std::uint64_t>(file, "seed"),
                        .metrics = get<Names>(file, "metrics")};
  if (file.contains("split")) experiment.options["split"] = get<std::string>(file, "split");
  require(!experiment.data.empty(), "'data' must name a data set, a file or a folder");
  require(!experiment.is_retrieval() ||
              (experiment.files.contains("queries") && experiment.files.contains("judgements")),
          "documents need files of queries and judgements");

  const Json rows = get(file, "rows", Json());
  require(rows.is_array() && !rows.empty(), "'rows' must list at least one model");
  for (const Json& entry : rows) {
    experiment.rows.push_back(parse_row(entry, file, experiment.is_retrieval()));
    for (const Target& target : experiment.rows.back().targets) {
      if (std::ranges::count(experiment.metrics, target.metric) == 0) {
        experiment.metrics.push_back(target.metric);
      }
    }
  }
  require(!experiment.metrics.empty(), "give 'metrics', or values to match or reach");
  return experiment;
}

Experiment read_experiment(const std::filesystem::path& path) {
  try {
    require(std::filesystem::file_size(path) <= max_file_bytes, "an experiment is at most 1 MiB");
    std::ifstream file(path);
    require(file.is_open(), "cannot open it");
    const auto limit_depth = [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
      require(depth <= max_depth, "it is nested too deeply");
      return true;
    };
    Experiment experiment = parse_experiment(
        path.string(),
        Json::parse(file, limit_depth, /*allow_exceptions=*/true, /*ignore_comments=*/true));
    experiment.home = path.parent_path();
    for (Experiment& table : experiment.tables) table.home = experiment.home;
    return experiment;
  } catch (const std::exception& error) {
    fail(ErrorCode::bad_data, "{}: {}", path.string(), error.what());
  }
}

}  // namespace

std::vector<Experiment> shipped_experiments() {
  std::vector<Experiment> experiments;
  for (const auto& [name, text] : built_in_experiments) {
    experiments.push_back(parse_experiment(name, Json::parse(text)));
  }
  return experiments;
}

Experiment find_experiment(const std::string& name) {
  const std::vector<Experiment> shipped = shipped_experiments();
  const auto found = std::ranges::find(shipped, name, &Experiment::name);
  if (found != shipped.end()) return *found;
  if (std::error_code absent; std::filesystem::is_regular_file(name, absent)) {
    return read_experiment(name);
  }
  fail(ErrorCode::invalid_argument, "there is no experiment or file '{}'.{}", name,
       did_you_mean(name, names_of(shipped)));
}

}  // namespace sparserec::workbench
