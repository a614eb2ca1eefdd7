#include <utility>

#include "sparserec/generate.hpp"
#include "sparserec/workbench/experiments.hpp"
#include "sparserec/workbench/loading.hpp"
#include "sparserec/workbench/options.hpp"
#include "sparserec/workbench/records.hpp"
#include "sparserec/workbench/report.hpp"
#include "support/testing.hpp"

namespace sparserec::testing {
namespace {

using namespace workbench;

std::string write_generated_ratings(const Scratch& scratch) {
  std::string csv;
  generate_csv({.ratings = 3000}, [&](std::string_view text) { csv += text; });
  return scratch.write("generated.csv", csv);
}

OptionValues given_options(const std::vector<std::pair<std::string, std::string>>& values) {
  OptionValues given{options_of_reading(), options_of_splitting(), options_of_evaluation()};
  for (const auto& [name, value] : values) given.add(name, value);
  return given;
}

bool has_text(const std::string& text, const char* part) { return text.find(part) != text.npos; }

}  // namespace

TEST_CASE("options are given by name, and faults name them as keywords") {
  const ReadOptions options =
      to_read_options(given_options({{"layout", "lists"}, {"skip_lines", "2"}, {"header", "no"}}));
  CHECK(options.layout == Layout::lists);
  CHECK(options.skipped_lines == 2);
  CHECK(options.header == false);

  const auto check_fault = [](const char* name, const char* value, const char* words) {
    check_error([&] { to_read_options(given_options({{name, value}})); },
                ErrorCode::invalid_argument, {words});
  };
  check_fault("skip-lines", "-1", "skip_lines must be a whole number");
  check_fault("layout", "rows|sheet", "layout must be rows|sheet|lists|baskets|mtx");
  check_fault("scale", "5,1", "scale must be the lowest");
  check_fault("layuot", "rows", "Did you mean layout");
}

TEST_CASE("an experiment runs from a file, and gives the digits of evaluate") {
  const Scratch scratch;
  const Ratings ratings = read_ratings(write_generated_ratings(scratch));
  const Experiment experiment = find_experiment(scratch.write("table.json", R"({
    "data": "generated.csv", "split": "kfold", "seed": 3, "options": {"scale": "1,5"},
    "rows": [{"model": "baseline", "reach": {"rmse": 2}}, {"model": "svd", "match": {"rmse": 0}}]
  })"));
  std::vector<Message> notices;
  const Outcome outcome = run_experiment(
      experiment, {}, {.notice = [&](const Message& notice) { notices.push_back(notice); }});

  const Evaluation direct =
      evaluate(split(ratings, "kfold", {.seed = 3}), {{"baseline"}, {"rmse"}}, {.seed = 3});
  REQUIRE(outcome.comparisons.size() == 2);
  CHECK(outcome.comparisons[0].ours.value == direct.results[0].metrics[0].mean.value);
  CHECK(outcome.comparisons[0].status() == "reached");
  CHECK(outcome.misses() == 1);
  CHECK(has_text(to_json(experiment_record(experiment, outcome)), R"("verdict": "MISS")"));
  CHECK(notices == reading_notices(ratings));
  CHECK(run_experiment(experiment, {.seed = 4}).comparisons[0].ours.value !=
        outcome.comparisons[0].ours.value);
}

TEST_CASE("an experiment that lacks its data names the option, not a flag") {
  const Scratch scratch;
  check_error([&] { run_experiment(find_experiment("gowalla"), {.data = scratch.path()}); },
              ErrorCode::io, {"leave out data, and"});
}

TEST_CASE("an evaluation becomes a record and a page") {
  const Scratch scratch;
  const OptionValues given = given_options({{"model", "svd:rank=2"}, {"model", "svd:rank=4"}});
  const EvaluationOptions options = to_evaluation_options(given);
  const Split holdout = load_split(write_generated_ratings(scratch), given);
  const Evaluation evaluation = evaluate(holdout, options);

  CHECK(has_text(to_json(evaluation_record("mine", evaluation)), R"("source": "mine")"));
  const std::string page = report_page("<mine>", holdout, options, evaluation);
  CHECK(has_text(page, "<h1>&#60;mine&#62;</h1>"));
  CHECK(has_text(page, "<h2>Error against rank</h2>"));
}

}  // namespace sparserec::testing
