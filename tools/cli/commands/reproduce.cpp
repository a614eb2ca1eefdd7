#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <iterator>

#include "evaluation_output.hpp"
#include "experiments/run.hpp"
#include "sparserec/error.hpp"

namespace sparserec::cli {
namespace {

/// One of our values, and perhaps what it should be.
struct Comparison {
  const ExperimentRow* row;
  const RowOutcome* outcome;
  std::string metric;
  std::optional<Target> target;

  const Interval& ours() const { return outcome->values.at(metric); }
  double difference() const { return ours().value - target->value; }

  bool is_miss() const {
    if (!target) return false;
    const double shortfall = metric == "rmse" || metric == "mae" ? difference() : -difference();
    const bool is_close = (target->is_record ? shortfall : std::abs(shortfall)) <= row->tolerance;
    return !is_close;
  }

  Value verdict() const {
    if (!target) return {};
    if (is_miss()) return "MISS";
    return target->is_record ? "reached" : "matched";
  }
};

std::vector<Comparison> compare(const Experiment& experiment, const Outcome& outcome) {
  std::vector<Comparison> comparisons;
  for (std::size_t r = 0; r < experiment.rows.size(); ++r) {
    const ExperimentRow& row = experiment.rows[r];
    for (const Target& target : row.targets) {
      comparisons.push_back({&row, &outcome.rows[r], target.metric, target});
    }
    if (!row.targets.empty()) continue;
    for (const std::string& metric : experiment.metrics) {
      comparisons.push_back({&row, &outcome.rows[r], metric});
    }
  }
  return comparisons;
}

Record comparison_record(const Comparison& comparison) {
  const std::optional<Target>& target = comparison.target;
  return {{"name", comparison.row->name},
          {"model", comparison.outcome->model},
          {"metric", comparison.metric},
          {"value", comparison.ours().value},
          {"low", bound(comparison.ours().low)},
          {"high", bound(comparison.ours().high)},
          {"published", target ? Value(target->value) : Value()},
          {"goal", target ? Value(target->is_record ? "reach" : "match") : Value()},
          {"tolerance", target ? Value(comparison.row->tolerance) : Value()},
          {"verdict", comparison.verdict()},
          {"seconds", comparison.outcome->seconds},
          {"source", target ? Value(comparison.row->source) : Value()}};
}

void print_table(const Experiment& experiment, const std::vector<Comparison>& comparisons) {
  print_line(experiment.summary.empty() ? experiment.name : experiment.summary);
  print_line();
  std::vector<std::string> sources;
  RowPrinter rows(Format::table, {{"name"},
                                  {"metric"},
                                  {"ours"},
                                  {"published"},
                                  {"difference"},
                                  {"goal"},
                                  {"verdict"},
                                  {"seconds", 2}});
  for (const Comparison& comparison : comparisons) {
    const ExperimentRow& row = *comparison.row;
    List cells{row.name, comparison.metric,          comparison.ours().value, "-", "-", "-",
               "-",      comparison.outcome->seconds};
    if (const std::optional<Target>& target = comparison.target) {
      const std::size_t source = std::ranges::find(sources, row.source) - sources.begin();
      if (source == sources.size() && !row.source.empty()) sources.push_back(row.source);
      cells[3] = fmt::format("{:<7} {}", target->value,
                             row.source.empty() ? "" : fmt::format("[{}]", source + 1));
      cells[4] = fmt::format("{:+.4f}", comparison.difference());
      cells[5] =
          fmt::format("{} within {:g}", target->is_record ? "reach" : "match", row.tolerance);
      cells[6] = comparison.verdict();
    }
    rows.add(cells);
  }
  rows.finish();
  print_line();
  for (std::size_t s = 0; s < sources.size(); ++s)
    print_line(fmt::format("[{}] {}", s + 1, sources[s]));
}

void print_settings(const Experiment& experiment, const Outcome& outcome) {
  print_line();
  print_line("Settings:");
  for (std::size_t r = 0; r < outcome.rows.size(); ++r) {
    print_line(fmt::format("  {}: {}", experiment.rows[r].name, outcome.rows[r].model));
  }
}

void list_experiments(Format format) {
  RowPrinter rows(format, {{"name"}, {"data"}, {"summary"}});
  for (const Experiment& experiment : shipped_experiments()) {
    rows.add({experiment.name, experiment.data, experiment.summary});
  }
  rows.finish();
}

void run(const Call& call) {
  if (call.arguments().empty()) return list_experiments(call.format());
  const Experiment experiment = find_experiment(call.arguments()[0]);
  const Outcome outcome = run_experiment(experiment, call);
  const std::vector<Comparison> comparisons = compare(experiment, outcome);
  const std::size_t misses = std::ranges::count_if(comparisons, &Comparison::is_miss);

  std::vector<Record> records(comparisons.size());
  std::ranges::transform(comparisons, records.begin(), comparison_record);
  if (call.format() == Format::json) {
    Record record{{"experiment", experiment.name}, {"misses", misses}, {"rows", records}};
    std::ranges::copy(outcome.record, std::back_inserter(record));
    print_json(record);
  } else if (call.format() == Format::csv) {
    print_records_csv(records);
  } else {
    print_table(experiment, comparisons);
    print_settings(experiment, outcome);
  }
  if (misses == 0) return;
  finish_output();
  throw Error(ErrorCode::bad_data,
              fmt::format("{}: published values missed: {}", experiment.name, misses));
}

}  // namespace

Command reproduce_command() {
  return {.name = "reproduce",
          .arguments = {"[EXPERIMENT]"},
          .summary = "Run an experiment, and print our figures beside the published ones.",
          .details =
              "EXPERIMENT is a name, or the path of a file of your own. With none, the names are "
              "listed. The exit status is 1 if a published value is missed.",
          .groups = {{"Options",
                      {{"data", "DIR",
                        "the folder that holds the data sets (default: the cache, which downloads "
                        "what it lacks)"}}}},
          .examples = {"sparserec reproduce", "sparserec reproduce surprise-100k",
                       "sparserec reproduce my-table.json --data ~/data"},
          .run = run};
}

}  // namespace sparserec::cli
