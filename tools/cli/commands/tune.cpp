#include "sparserec/tune.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "command.hpp"
#include "sparserec/workbench/loading.hpp"
#include "sparserec/workbench/options.hpp"
#include "sparserec/workbench/records.hpp"
#include "terminal.hpp"

namespace sparserec::cli {
namespace {

void print_tuning_table(const Tuning& tuning) {
  print_line(fmt::format("Validation: {} of the {} training ratings", tuning.validation,
                         tuning.data.ratings));
  print_line("Taken as " + describe(tuning.data.interpretation));
  print_line();
  std::vector<Column> columns{{"trial"}, {tuning.metric}, {"seconds", 2}};
  for (const std::string& name : tuning.searched) columns.push_back({name});
  columns.push_back({""});
  RowPrinter rows(Format::table, columns);
  for (std::size_t t = 0; t < tuning.trials.size(); ++t) {
    const Trial& trial = tuning.trials[t];
    List row{t + 1, trial.value ? Value(trial.value->value) : Value(), trial.seconds};
    for (const std::string& name : tuning.searched) {
      row.emplace_back(spec_value(trial.model, name).value_or(""));
    }
    std::vector<std::string> remarks;
    if (t == 0) remarks.emplace_back("defaults");
    if (t == tuning.best) remarks.emplace_back("best");
    if (!trial.value) remarks.emplace_back("failed");
    row.emplace_back(fmt::format("{}", fmt::join(remarks, ", ")));
    rows.add(row);
  }
  rows.finish();
  print_line();
  print_line(
      "The best of many trials flatters itself. For its test figure, give evaluate this SPEC:");
  print_line(tuning.model());
}

void run_tune(const Call& call) {
  const std::string data = call.data().label();
  const TuningOptions options = to_tuning_options(call, call.context());
  const Split split = load_split(call.data(), call, call.context());
  const Tuning tuning = tune(split, options, call.context());
  for (const Message& notice : tuning_notices(split, tuning)) call.notice(notice);
  if (call.format() == Format::json) {
    return print_json(tuning_record(data, split, tuning, call.context(), with_flags));
  }
  if (call.format() == Format::csv) return print_records_csv(trial_records(tuning, with_flags));
  print_tuning_table(tuning);
}

}  // namespace

Command tune_command() {
  return {
      .name = "tune",
      .arguments = {"DATA..."},
      .summary = "Search for a model's best parameters, without looking at the test ratings.",
      .details =
          "Trials are judged on a validation part, cut from the training part of the split. The "
          "first has the defaults. After an interruption, the same call goes on where it stopped.",
      .groups = {{"Options", options_of_tuning()}, split_options(), data_options()},
      .examples =
          {"sparserec tune ratings.csv --model funk-svd",
           "sparserec tune ratings.csv --model ials:rank=64 --metric recall@20 --seconds 60"},
      .run = run_tune};
}

}  // namespace sparserec::cli
