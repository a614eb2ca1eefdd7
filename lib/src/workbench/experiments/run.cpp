#include <algorithm>
#include <chrono>
#include <cmath>

#include "base/fail.hpp"
#include "base/function_ref.hpp"
#include "base/loops.hpp"
#include "base/strings.hpp"
#include "sparserec/lsi.hpp"
#include "sparserec/workbench/datasets.hpp"
#include "sparserec/workbench/experiments.hpp"
#include "sparserec/workbench/loading.hpp"
#include "sparserec/workbench/options.hpp"
#include "sparserec/workbench/records.hpp"

namespace sparserec::workbench {
namespace {

namespace fs = std::filesystem;

bool is_there(const fs::path& path) {
  std::error_code absent;
  return fs::exists(path, absent);
}

std::string where_to_get(const Experiment& experiment) {
  const Dataset* const dataset = find_dataset(experiment.data);
  if (dataset == nullptr) return "";
  const std::vector<std::string> urls = mapped(dataset->downloads, &Download::url);
  return fmt::format(" Get it from {}; or leave out ⟦data⟧, and it is downloaded.",
                     join(urls, " and "));
}

fs::path find_data(const Experiment& experiment, const std::optional<fs::path>& folder,
                   const Context& context) {
  std::vector<fs::path> places;
  if (folder) {
    places.push_back(*folder / experiment.data);
    // The set's own folder will do as well as the one above it.
    if ((*folder / "").parent_path().filename() == experiment.data) places.push_back(*folder);
  }
  if (experiment.home) places.push_back(*experiment.home / experiment.data);
  if (const auto found = std::ranges::find_if(places, is_there); found != places.end()) {
    return *found;
  }
  const Dataset* const dataset = find_dataset(experiment.data);
  if (dataset != nullptr && !folder) return fetch_once(*dataset, context);
  if (places.empty())
    fail(ErrorCode::io, "{} needs {}, which has no public address. Give its folder with ⟦data⟧.",
         experiment.name, experiment.data);
  fail(ErrorCode::io, "{} needs {}, which is not at {}.{}", experiment.name, experiment.data,
       places.at(0).string(), where_to_get(experiment));
}

/// The experiment's files, by their parts. "train" is the data itself unless it is named.
std::map<std::string, std::string> find_files(const Experiment& experiment,
                                              const ExperimentOptions& options,
                                              const Context& context) {
  const fs::path data = find_data(experiment, options.data, context);
  const fs::path folder = fs::is_directory(data) ? data : data.parent_path();
  std::map<std::string, std::string> files{{"train", data.string()}};
  for (const auto& [part, name] : experiment.files) {
    files[part] = (folder / name).string();
    if (is_there(files[part])) continue;
    fail(ErrorCode::io, "{} needs {}, which is not there.{}", experiment.name, files[part],
         where_to_get(experiment));
  }
  return files;
}

/// Adds the experiment's next row to the outcome, given our value of each metric.
void add_row(Outcome& outcome, const Experiment& experiment, const Message& model, double seconds,
             FunctionRef<Interval(const std::string&)> ours) {
  const std::size_t r = outcome.rows.size();
  const ExperimentRow& row = experiment.rows.at(r);
  outcome.rows.push_back({row.name, model, seconds});
  for (const Target& target : row.targets) {
    outcome.comparisons.push_back({r, target.metric, ours(target.metric), target});
  }
  if (!row.targets.empty()) return;
  for (const std::string& metric : experiment.metrics) {
    outcome.comparisons.push_back({r, metric, ours(metric)});
  }
}

Outcome run_models(const Experiment& experiment, const ExperimentOptions& options,
                   const Context& context) {
  OptionValues given{options_of_reading(), options_of_splitting(), options_of_evaluation()};
  for (const auto& [name, value] : experiment.options) given.add(name, value);
  for (const ExperimentRow& row : experiment.rows) given.add("model", row.model);
  for (const std::string& metric : experiment.metrics) given.add("metric", metric);
  // A fault in the experiment shows before anything is downloaded.
  to_evaluation_options(given, context);
  if (given.has("split")) split_kind(given.required("split"));

  const auto files = find_files(experiment, options, context);
  for (const auto& [part, path] : files) {
    if (part != "train") given.add(part, path);
  }
  const EvaluationOptions asked = to_evaluation_options(given, context);
  const Evaluation evaluation =
      evaluate(load_split(files.at("train"), given, context), asked, context);
  if (evaluation.metrics != experiment.metrics) {
    fail(ErrorCode::invalid_argument, "write its metrics as {}", join(evaluation.metrics, ", "));
  }

  Outcome outcome{.run = evaluation_record(experiment.data, evaluation, context)};
  for (const ModelResult& result : evaluation.results) {
    const auto ours = [&](const std::string& metric) {
      if (const MetricResult* const found = result.find(metric)) return found->mean;
      fail(ErrorCode::invalid_argument, "{} has no {}", result.model, metric);
    };
    add_row(outcome, experiment, result.model, result.fit_seconds + result.test_seconds, ours);
  }
  return outcome;
}

Outcome run_retrieval(const Experiment& experiment, const ExperimentOptions& options,
                      const Context& context) {
  const std::map<std::string, double RetrievalReport::*> metrics{
      {"map", &RetrievalReport::map},
      {"lsi_map", &RetrievalReport::lsi_map},
      {"term_matching_map", &RetrievalReport::term_matching_map}};
  for (const std::string& metric : experiment.metrics) {
    if (metrics.contains(metric)) continue;
    fail(ErrorCode::invalid_argument, "retrieval has map, lsi_map and term_matching_map; got '{}'",
         metric);
  }
  const auto files = find_files(experiment, options, context);
  const DocumentOptions reading{
      .encoding = experiment.options.contains("encoding") ? experiment.options.at("encoding") : ""};
  const Documents documents = read_documents(files.at("documents"), reading, context);
  const Documents queries = read_documents(files.at("queries"), reading, context);
  const auto judgements = read_judgements(files.at("judgements"), reading.encoding, context);

  Outcome outcome{.run = run_record(context)};
  for (const ExperimentRow& row : experiment.rows) {
    const auto start = std::chrono::steady_clock::now();
    const LsiIndex index = LsiIndex::build(documents, {.rank = row.rank}, context);
    const RetrievalReport report =
        evaluate_retrieval(index, queries, judgements, default_concept_weight, context);
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    add_row(
        outcome, experiment, fmt::format("lsi ⟦rank={}⟧", index.rank()), taken.count(),
        [&](const std::string& metric) { return Interval{report.*metrics.at(metric), NAN, NAN}; });
  }
  return outcome;
}

/// Whether its files are there, or can be downloaded. A download that fails is still an error.
bool can_find(const Experiment& table, const ExperimentOptions& options, const Context& context) {
  if (const Dataset* const dataset = find_dataset(table.data);
      dataset != nullptr && !options.data && !table.home)
    fetch_once(*dataset, context);
  try {
    find_files(table, options, context);
    return true;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::io) throw;
    context.notify(
        fmt::format("the table '{}' is left out: {}", table.summary, error.message().marked()));
    return false;
  }
}

Outcome run_tables(const Experiment& experiment, const ExperimentOptions& options,
                   const Context& context) {
  Outcome all;
  List runs;
  for (const Experiment& table : experiment.tables) {
    if (!can_find(table, options, context)) continue;
    Outcome outcome = run_experiment(table, options, context);
    for (Comparison& comparison : outcome.comparisons) {
      comparison.row += all.rows.size();
      all.comparisons.push_back(std::move(comparison));
    }
    for (RowOutcome& row : outcome.rows) {
      row.name =
          fmt::format("{}: {}", table.summary.empty() ? table.data : table.summary, row.name);
      all.rows.push_back(std::move(row));
    }
    runs.emplace_back(std::move(outcome.run));
  }
  if (runs.empty()) fail(ErrorCode::io, "{} has the data of none of its tables", experiment.name);
  all.run = {{"tables", std::move(runs)}};
  return all;
}

}  // namespace

Outcome run_experiment(const Experiment& experiment, const ExperimentOptions& options,
                       const Context& context) {
  if (!experiment.tables.empty()) return run_tables(experiment, options, context);
  Context seeded = context;
  seeded.seed = options.seed.value_or(experiment.seed);
  try {
    return experiment.is_retrieval() ? run_retrieval(experiment, options, seeded)
                                     : run_models(experiment, options, seeded);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::invalid_argument) throw;
    // The call was sound, so the fault is in the file.
    fail(ErrorCode::bad_data, "{}: {}", experiment.name, error.message().marked());
  }
}

}  // namespace sparserec::workbench
