#include "commands/evaluate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <memory>

#include "data_options.hpp"
#include "evaluation_output.hpp"
#include "job.hpp"
#include "report/page.hpp"
#include "sparserec/output_file.hpp"
#include "split_options.hpp"

namespace sparserec::cli {
namespace {

/// Opened before the work, so that a path that cannot be written costs no time.
std::unique_ptr<OutputFile> open_report(const Call& call) {
  const std::optional<std::string> path = call.text("report");
  if (!path) return nullptr;
  if (job_cluster() != nullptr) {
    throw Error(ErrorCode::unsupported, "--report runs on one machine. Run it without mpirun");
  }
  // The extension keeps a slip from overwriting data.
  if (!path->ends_with(".html") && !path->ends_with(".htm")) {
    bad_call(fmt::format("--report must name a file that ends in .html; got '{}'", *path));
  }
  return std::make_unique<OutputFile>(*path);
}

void print_results(const Call& call, const Evaluation& evaluation,
                   const std::vector<std::string>& labels) {
  const std::string& data = call.arguments()[0];
  if (call.format() == Format::json) {
    Record record = run_record(data, evaluation.data, call.context());
    std::ranges::move(evaluation_record(evaluation), std::back_inserter(record));
    return print_json(record);
  }
  if (call.format() == Format::csv) {
    if (evaluation.rank_among == RankAmong::cold) call.notice(describe_split(evaluation));
    return print_evaluation_csv(evaluation);
  }
  print_line(fmt::format("{}, {}", data, describe_split(evaluation)));
  print_line();
  print_evaluation_table(evaluation, labels);
}

void run(const Call& call) {
  const EvaluationOptions options = evaluation_options(call);
  const std::unique_ptr<OutputFile> report = open_report(call);
  const Split split = load_split(call, call.arguments()[0]);
  const Evaluation evaluation = evaluate(split, options, call.context());
  for (const std::string& note : evaluation.notes) call.notice(note);
  const std::vector<std::string> labels = result_labels(evaluation, options.models);
  print_results(call, evaluation, labels);
  if (!report) return;
  report->write(report_page(call, split, options, evaluation, labels));
  report->commit();
  call.notice("wrote " + call.required("report"));
}

}  // namespace

EvaluationOptions evaluation_options(const Call& call) {
  EvaluationOptions options{.models = call.texts("model"), .metrics = call.texts("metric")};
  call.at_most_one_of({"rank-among", "candidates"});
  if (const auto among = call.text("rank-among")) {
    options.rank_among = *among == "cold" ? RankAmong::cold : RankAmong::all;
  }
  validate(options);
  for (const std::string& spec : options.models) require_cluster_support(spec, call.context());
  const std::string encoding = read_options(call).encoding;
  if (const auto file = call.text("candidates")) {
    options.candidates = read_candidates(*file, encoding, call.context());
  }
  for (const std::string& file : call.texts("scores")) {
    options.scores.push_back(read_scores(file, encoding, call.context()));
  }
  return options;
}

Command evaluate_command() {
  return {
      .name = "evaluate",
      .arguments = {"DATA"},
      .summary = "Train models on one part of the ratings, and judge them on the rest.",
      .details =
          "Metrics of ratings are rmse and mae. Metrics of lists take a cut-off K: ndcg@K, map@K, "
          "precision@K, recall@K, hit@K, mrr@K, capped-map@K, capped-recall@K, coverage@K and "
          "novelty@K.",
      .groups =
          {{"Options",
            {{"model", "SPEC", "a model to judge (default: a set that suits the data)", true},
             {"metric", "NAME", "a metric (default: those that suit the models)", true},
             {"candidates", "FILE",
              "rank only these items: a line is a user and their items, or (user,item) and "
              "the others"},
             {"rank-among", "all|cold",
              "rank all unseen items, or only those with no training data (default: cold for "
              "--split items)"},
             {"scores", "FILE",
              "also judge another program's predictions or lists: rows of user, item and score",
              true},
             {"report", "FILE.html", "also write a page with the table and plots"}}},
           split_options(),
           data_options()},
      .examples = {"sparserec evaluate ml-100k --split given",
                   "sparserec evaluate ratings.csv --split kfold --model svd:rank=20 --model "
                   "item-knn",
                   "sparserec evaluate train.txt --test test.txt --layout lists --metric "
                   "recall@20",
                   "sparserec evaluate parts --split given --scores theirs.csv --model svd "
                   "--report page.html"},
      .run = run};
}

}  // namespace sparserec::cli
