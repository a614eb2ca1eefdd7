#include "sparserec/tune.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <system_error>

#include "command.hpp"
#include "data_options.hpp"
#include "datasets/cache.hpp"
#include "evaluation_output.hpp"
#include "spec_text.hpp"
#include "split_options.hpp"
#include "terminal.hpp"

namespace sparserec::cli {
namespace {

std::filesystem::path journal_place(const Call& call) {
  if (const auto file = call.text("journal")) return *file;
  if (const auto cache = cache_folder()) {
    std::filesystem::path folder = *cache / ".tuning";
    std::error_code error;
    std::filesystem::create_directories(folder, error);
    if (!error && access(folder.c_str(), W_OK) == 0) return folder;
  }
  call.notice("the cache cannot be written, so this search cannot be resumed; see --journal");
  return {};
}

TuningOptions tuning_options(const Call& call) {
  TuningOptions options{.model = call.required("model"),
                        .metric = call.text("metric").value_or(""),
                        .validation = call.text("validation").value_or(""),
                        .seconds = call.real("seconds", 0, 1e9),
                        .values = read_options(call).values};
  options.trials =
      call.integer("trials", 1, max_trials).value_or(options.seconds ? max_trials : options.trials);
  validate_tuning(options);
  options.journal = journal_place(call);
  options.on_trial = [&call](std::size_t number, const Trial& trial) {
    call.notice(trial.value
                    ? fmt::format("trial {}: {:.4f} {}", number, trial.value->value, trial.model)
                    : fmt::format("trial {} failed: {}", number, trial.error.marked()));
  };
  return options;
}

std::vector<Record> trial_records(const Tuning& tuning) {
  std::vector<Record> records;
  records.reserve(tuning.trials.size());
  for (std::size_t t = 0; t < tuning.trials.size(); ++t) {
    const Trial& trial = tuning.trials[t];
    const Interval value = trial.value.value_or(Interval{NAN, NAN, NAN});
    records.push_back({{"trial", t + 1},
                       {"model", trial.model},
                       {"value", bound(value.value)},
                       {"low", bound(value.low)},
                       {"high", bound(value.high)},
                       {"seconds", trial.seconds},
                       {"error", trial.value ? Value() : Value(with_flags(trial.error))},
                       {"best", t == tuning.best}});
  }
  return records;
}

void print_tuning_json(const Call& call, const Split& split, const Tuning& tuning) {
  Record record{{"model", tuning.model()},
                {"metric", tuning.metric},
                {"value", tuning.trials[tuning.best].value->value},
                {"searched", tuning.searched},
                {"split", split.spec()},
                {"validation", tuning.validation},
                {"resumed", tuning.resumed}};
  std::ranges::move(run_record(call.arguments()[0], tuning.data, call.context()),
                    std::back_inserter(record));
  record.emplace_back("trials", trial_records(tuning));
  print_json(record);
}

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
      row.emplace_back(take_parameter(trial.model, name).value);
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

void run(const Call& call) {
  const TuningOptions options = tuning_options(call);
  const Split split = load_split(call, call.arguments()[0]);
  const Tuning tuning = tune(split, options, call.context());
  if (tuning.resumed > 0) call.notice(fmt::format("trials from the journal: {}", tuning.resumed));
  if (tuning.searched.empty()) call.notice("the SPEC leaves no parameter that has a search range");
  if (split.size() > 1) {
    call.notice("tuned within the first fold's training part, which the other folds test on");
  }
  if (call.format() == Format::json) return print_tuning_json(call, split, tuning);
  if (call.format() == Format::csv) return print_records_csv(trial_records(tuning));
  print_tuning_table(tuning);
}

}  // namespace

Command tune_command() {
  return {
      .name = "tune",
      .arguments = {"DATA"},
      .summary = "Search for a model's best parameters, without looking at the test ratings.",
      .details =
          "Trials are judged on a validation part, cut from the training part of the split. The "
          "first has the defaults. After an interruption, the same call goes on where it stopped.",
      .groups = {{"Options",
                  {{"model", "SPEC", "the model; the parameters that you give stay fixed"},
                   {"metric", "NAME", "what to improve (default: rmse, or for lists ndcg@10)"},
                   {"trials", "N", "how many settings to try (default: 30, unless --seconds)"},
                   {"seconds", "S", "stop after this long"},
                   {"validation", "SPEC",
                    "how to split the training part (default: as the test part was cut)"},
                   {"journal", "FILE", "keep the trials here, to lengthen the search later"}}},
                 split_options(),
                 data_options()},
      .examples =
          {"sparserec tune ratings.csv --model funk-svd",
           "sparserec tune ratings.csv --model ials:rank=64 --metric recall@20 --seconds 60"},
      .run = run};
}

}  // namespace sparserec::cli
