#include <fmt/format.h>

#include <cmath>
#include <memory>

#include "command.hpp"
#include "job.hpp"
#include "output_path.hpp"
#include "sparserec/output_file.hpp"
#include "sparserec/workbench/loading.hpp"
#include "sparserec/workbench/options.hpp"
#include "sparserec/workbench/records.hpp"
#include "sparserec/workbench/report.hpp"
#include "terminal.hpp"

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
  return std::make_unique<OutputFile>(
      *path, OutputOptions{"a sparserec report", is_report_page, call.context().force});
}

std::string metric_cell(const MetricResult* metric, bool is_compared) {
  if (metric == nullptr) return "-";
  std::string cell = fmt::format("{:.4f}", metric->mean.value);
  const double margin = margin_of(metric->mean);
  if (!std::isnan(margin)) cell += fmt::format(" ±{:.4f}", margin);
  if (is_compared && !metric->against_best) cell += " *";
  return metric->is_within_noise_of_best() ? cell + " ~" : cell;
}

/// Prints one row for each model: `lead(r)`, then its fallbacks and times.
template <class Lead>
void print_rows(Format format, const Evaluation& evaluation, std::vector<Column> columns,
                const Lead& lead) {
  columns.insert(columns.end(), {{"fallbacks"}, {"fit_seconds", 3}, {"test_seconds", 3}});
  RowPrinter rows(format, columns);
  for (std::size_t r = 0; r < evaluation.results.size(); ++r) {
    const ModelResult& result = evaluation.results[r];
    const auto seconds = [&](double taken) { return result.is_outside ? Value() : Value(taken); };
    rows.add(joined(lead(r), {result.rating_fallbacks + result.list_fallbacks,
                              seconds(result.fit_seconds), seconds(result.test_seconds)}));
  }
  rows.finish();
}

void print_evaluation_csv(const Evaluation& evaluation) {
  std::vector<Column> columns{{"model"}};
  for (const std::string& metric : evaluation.metrics) {
    columns.insert(columns.end(), {{metric}, {metric + "_low"}, {metric + "_high"}});
  }
  print_rows(Format::csv, evaluation, columns, [&](std::size_t r) {
    List row{evaluation.results[r].model};
    for (const std::string& name : evaluation.metrics) {
      const MetricResult* const metric = evaluation.results[r].find(name);
      const Interval mean = metric != nullptr ? metric->mean : Interval{NAN, NAN, NAN};
      row.insert(row.end(),
                 {number_or_null(mean.value), number_or_null(mean.low), number_or_null(mean.high)});
    }
    return row;
  });
}

void print_evaluation_table(const Evaluation& evaluation, const std::vector<std::string>& labels) {
  const bool is_compared = labels.size() > 1;
  std::vector<Column> columns{{"model"}};
  for (const std::string& metric : evaluation.metrics) columns.push_back({metric});
  print_rows(Format::table, evaluation, columns, [&](std::size_t r) {
    List row{labels[r]};
    for (const std::string& name : evaluation.metrics) {
      row.emplace_back(metric_cell(evaluation.results[r].find(name), is_compared));
    }
    return row;
  });

  print_line();
  print_line(is_compared ? "± 95% interval over users   * best   ~ within noise of the best"
                         : "± 95% interval over users");
  if (evaluation.listed_users > 0) {
    print_line(fmt::format("Lists: {} judged; {} skipped, for users with no relevant test item",
                           evaluation.listed_users, evaluation.skipped_users));
  }
  for (const std::string& sentence : describe_winners(evaluation, labels)) print_line(sentence);
  if (evaluation.results.front().is_outside) return;
  print_line();
  print_line("Settings:");
  for (const ModelResult& result : evaluation.results) {
    if (!result.is_outside) print_line("  " + result.model);
  }
}

void print_results(const Call& call, const Evaluation& evaluation,
                   const std::vector<std::string>& labels) {
  const std::string data = call.data().label();
  if (call.format() == Format::json) {
    return print_json(evaluation_record(data, evaluation, call.context()));
  }
  if (call.format() == Format::csv) {
    if (evaluation.rank_among == RankAmong::cold) call.notice(describe_split(evaluation));
    return print_evaluation_csv(evaluation);
  }
  print_line(fmt::format("{}, {}", data, describe_split(evaluation)));
  print_line();
  print_evaluation_table(evaluation, labels);
}

void run_evaluate(const Call& call) {
  const std::string data = call.data().label();
  const Context& context = call.context();
  for (const std::string& spec : call.texts("model")) require_cluster_support(spec, context);
  const EvaluationOptions options = to_evaluation_options(call, context);
  const std::unique_ptr<OutputFile> report = open_report(call);
  const Split split = load_split(call.data(), call, context);
  const Evaluation evaluation = evaluate(split, options, context);
  for (const std::string& note : evaluation.notes) call.notice(note);
  print_results(call, evaluation, result_labels(evaluation, options.models));
  if (!report) return;
  report->write(report_page(data, split, options, evaluation, context, with_flags));
  report->commit();
  call.notice("wrote " + call.required("report"));
}

}  // namespace

Command evaluate_command() {
  return {
      .name = "evaluate",
      .arguments = {"DATA..."},
      .summary = "Train models on one part of the ratings, and judge them on the rest.",
      .details =
          "Metrics of ratings are rmse and mae. Metrics of lists take a cut-off K: ndcg@K, map@K, "
          "precision@K, recall@K, hit@K, mrr@K, capped-map@K, capped-recall@K, coverage@K and "
          "novelty@K.",
      .groups = {{"Options",
                  joined(options_of_evaluation(),
                         {{"report", "FILE.html", "also write a page with the table and plots"},
                          force_option()})},
                 split_options(),
                 data_options()},
      .examples = {"sparserec evaluate ml-100k --split given",
                   "sparserec evaluate ratings.csv --split kfold --model svd:rank=20 --model "
                   "item-knn",
                   "sparserec evaluate train.txt --test test.txt --layout lists --metric "
                   "recall@20",
                   "sparserec evaluate parts --split given --scores theirs.csv --model svd "
                   "--report page.html"},
      .run = run_evaluate};
}

}  // namespace sparserec::cli
