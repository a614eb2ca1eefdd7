#include "experiments/run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <iterator>

#include "commands/evaluate.hpp"
#include "datasets/cache.hpp"
#include "evaluation_output.hpp"
#include "sparserec/build_info.hpp"
#include "sparserec/error.hpp"
#include "sparserec/lsi.hpp"
#include "split_options.hpp"

namespace sparserec::cli {
namespace {

namespace fs = std::filesystem;

bool is_there(const fs::path& path) {
  std::error_code absent;
  return fs::exists(path, absent);
}

std::string where_to_get(const Experiment& experiment) {
  const Dataset* const dataset = find_dataset(experiment.data);
  if (dataset == nullptr) return "";
  std::vector<std::string> urls;
  urls.reserve(dataset->downloads.size());
  for (const Download& download : dataset->downloads) urls.push_back(download.url);
  return fmt::format(" Get it from {}; or leave out --data, and it is downloaded.",
                     fmt::join(urls, " and "));
}

fs::path locate(const Experiment& experiment, const Call& call) {
  std::vector<fs::path> places;
  if (const auto folder = call.text("data")) {
    places.push_back(fs::path(*folder) / experiment.data);
    // The set's own folder will do as well as the one above it.
    if ((fs::path(*folder) / "").parent_path().filename() == experiment.data) {
      places.emplace_back(*folder);
    }
  }
  if (experiment.home) places.push_back(*experiment.home / experiment.data);
  if (const auto found = std::ranges::find_if(places, is_there); found != places.end()) {
    return *found;
  }
  const Dataset* const dataset = find_dataset(experiment.data);
  if (dataset != nullptr && !call.has("data")) return fetch_once(*dataset, call);
  throw Error(ErrorCode::io,
              fmt::format("{} needs {}, which is not at {}.{}", experiment.name, experiment.data,
                          places.at(0).string(), where_to_get(experiment)));
}

/// The experiment's files, by their parts. "train" is the data itself unless it is named.
std::map<std::string, std::string> find_files(const Experiment& experiment, const Call& call) {
  const fs::path data = locate(experiment, call);
  const fs::path folder = fs::is_directory(data) ? data : data.parent_path();
  std::map<std::string, std::string> files{{"train", data.string()}};
  for (const auto& [part, name] : experiment.files) {
    files[part] = (folder / name).string();
    if (is_there(files[part])) continue;
    throw Error(ErrorCode::io, fmt::format("{} needs {}, which is not there.{}", experiment.name,
                                           files[part], where_to_get(experiment)));
  }
  return files;
}

/// The call of evaluate that the experiment stands for.
Call as_evaluation(const Experiment& experiment, const Call& call,
                   const std::map<std::string, std::string>& files) {
  std::vector<std::string> words{experiment.data};
  const auto add = [&](const std::string& option, const std::string& value) {
    words.push_back(fmt::format("--{}={}", option, value));
  };
  for (const auto& [option, value] : experiment.options) add(option, value);
  for (const auto& [part, path] : files) {
    if (part != "train") add(part, path);
  }
  for (const ExperimentRow& row : experiment.rows) add("model", row.model);
  for (const std::string& metric : experiment.metrics) add("metric", metric);
  add("seed", call.text("seed").value_or(std::to_string(experiment.seed)));
  for (const std::string option : {"threads", "memory"}) {
    if (call.has(option)) add(option, call.required(option));
  }
  if (call.has("quiet")) words.emplace_back("--quiet");
  return {evaluate_command(), words};
}

Outcome run_models(const Experiment& experiment, const Call& call) {
  evaluation_options(as_evaluation(experiment, call, {}));
  if (experiment.options.contains("split")) split_kind(experiment.options.at("split"));
  const auto files = find_files(experiment, call);
  const Call inner = as_evaluation(experiment, call, files);
  const Evaluation evaluation =
      evaluate(load_split(inner, files.at("train")), evaluation_options(inner), inner.context());
  if (evaluation.metrics != experiment.metrics) {
    bad_call(fmt::format("write its metrics as {}", fmt::join(evaluation.metrics, ", ")));
  }

  Outcome outcome{.record = run_record(experiment.data, evaluation.data, inner.context())};
  std::ranges::move(evaluation_record(evaluation), std::back_inserter(outcome.record));
  for (const ModelResult& result : evaluation.results) {
    RowOutcome row{.model = result.model, .seconds = result.fit_seconds + result.test_seconds};
    for (const MetricResult& metric : result.metrics) row.values[metric.name] = metric.mean;
    outcome.rows.push_back(std::move(row));
  }
  return outcome;
}

Outcome run_retrieval(const Experiment& experiment, const Call& call) {
  const std::map<std::string, double RetrievalReport::*> metrics{
      {"map", &RetrievalReport::map},
      {"lsi_map", &RetrievalReport::lsi_map},
      {"term_matching_map", &RetrievalReport::term_matching_map}};
  for (const std::string& metric : experiment.metrics) {
    if (metrics.contains(metric)) continue;
    bad_call(fmt::format("retrieval has map, lsi_map and term_matching_map; got '{}'", metric));
  }
  Context context = call.context();
  if (!call.has("seed")) context.seed = experiment.seed;
  const auto files = find_files(experiment, call);
  const DocumentOptions reading{
      .encoding = experiment.options.contains("encoding") ? experiment.options.at("encoding") : ""};
  const Documents documents = read_documents(files.at("documents"), reading, context);
  const Documents queries = read_documents(files.at("queries"), reading, context);
  const auto judgements = read_judgements(files.at("judgements"), reading.encoding, context);

  Outcome outcome{.record = {{"version", version()},
                             {"instruction_set", instruction_set()},
                             {"seed", context.seed}}};
  for (const ExperimentRow& row : experiment.rows) {
    const auto start = std::chrono::steady_clock::now();
    const LsiIndex index = LsiIndex::build(documents, {.rank = row.rank}, context);
    const RetrievalReport report =
        evaluate_retrieval(index, queries, judgements, default_concept_weight, context);
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    RowOutcome found{.model = fmt::format("lsi --rank {}", index.rank()), .seconds = taken.count()};
    for (const auto& [name, field] : metrics) found.values[name] = {report.*field, NAN, NAN};
    outcome.rows.push_back(std::move(found));
  }
  return outcome;
}

}  // namespace

Outcome run_experiment(const Experiment& experiment, const Call& call) {
  try {
    return experiment.is_retrieval() ? run_retrieval(experiment, call)
                                     : run_models(experiment, call);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::invalid_argument) throw;
    // The call was sound, so the fault is in the file.
    throw Error(ErrorCode::bad_data,
                fmt::format("{}: {}", experiment.name, error.message().marked()));
  }
}

}  // namespace sparserec::cli
