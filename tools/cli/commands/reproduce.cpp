#include <fmt/format.h>

#include <algorithm>

#include "command.hpp"
#include "sparserec/error.hpp"
#include "sparserec/workbench/experiments.hpp"
#include "terminal.hpp"

namespace sparserec::cli {
namespace {

void print_table(const Experiment& experiment, const Outcome& outcome) {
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
  for (const Comparison& comparison : outcome.comparisons) {
    const RowOutcome& row = outcome.rows[comparison.row];
    List cells{row.name, comparison.metric, comparison.ours.value, "-", "-", "-", "-", row.seconds};
    if (const std::optional<Target>& target = comparison.target) {
      const std::size_t source = std::ranges::find(sources, target->source) - sources.begin();
      if (source == sources.size() && !target->source.empty()) sources.push_back(target->source);
      cells[3] = fmt::format("{:<7} {}", target->value,
                             target->source.empty() ? "" : fmt::format("[{}]", source + 1));
      cells[4] = fmt::format("{:+.4f}", comparison.ours.value - target->value);
      cells[5] = fmt::format("{} within {:g}", target->goal, target->tolerance);
      cells[6] = comparison.status();
    }
    rows.add(cells);
  }
  rows.finish();
  print_line();
  for (std::size_t s = 0; s < sources.size(); ++s)
    print_line(fmt::format("[{}] {}", s + 1, sources[s]));
}

void print_settings(const Outcome& outcome) {
  print_line();
  print_line("Settings:");
  for (const RowOutcome& row : outcome.rows) {
    print_line(fmt::format("  {}: {}", row.name, with_flags(row.model)));
  }
}

void list_experiments(Format format) {
  RowPrinter rows(format, {{"name"}, {"data"}, {"summary"}});
  for (const Experiment& experiment : shipped_experiments()) {
    rows.add({experiment.name, experiment.data, experiment.summary});
  }
  rows.finish();
}

Experiment named_experiment(const std::string& name) try {
  return find_experiment(name);
} catch (const Error& error) {
  if (error.code() != ErrorCode::invalid_argument) throw;
  bad_call(error.message().marked() + " 'sparserec reproduce' lists them.");
}

void run_reproduce(const Call& call) {
  if (call.arguments().empty()) return list_experiments(call.format());
  const Experiment experiment = named_experiment(call.arguments()[0]);
  ExperimentOptions options{.data = call.text("data")};
  if (call.has("seed")) options.seed = call.context().seed;
  const Outcome outcome = run_experiment(experiment, options, call.context());

  if (call.format() == Format::json) {
    print_json(experiment_record(experiment, outcome, with_flags));
  } else if (call.format() == Format::csv) {
    print_records_csv(comparison_records(outcome, with_flags));
  } else {
    print_table(experiment, outcome);
    print_settings(outcome);
  }
  if (outcome.misses() == 0) return;
  finish_output();
  throw Error(ErrorCode::bad_data,
              fmt::format("{}: published values missed: {}", experiment.name, outcome.misses()));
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
          .run = run_reproduce};
}

}  // namespace sparserec::cli
