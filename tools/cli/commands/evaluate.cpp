#include <fmt/format.h>

#include <cmath>
#include <filesystem>
#include <memory>
#include <system_error>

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

std::unique_ptr<OutputFile> open_report(const Call& call, const Evaluation& evaluation) {
  const std::optional<std::string> path = call.text("report");
  if (!path) return nullptr;
  if (job_cluster() != nullptr) {
    throw Error(ErrorCode::unsupported, "--report runs on one machine. Run it without mpirun");
  }
  return std::make_unique<OutputFile>(*path, report_output(*path, evaluation, call.context()));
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

void print_by_kind_of_user(const Evaluation& evaluation, const std::vector<std::string>& labels) {
  print_line(describe_test_users(evaluation));
  if (evaluation.new_users == 0 || !evaluation.best_lists) return;
  const std::string& name = evaluation.best_lists->metric;
  print_line();
  RowPrinter rows(Format::table, {{name}, {"new users", 4}, {"returning users", 4}});
  const auto cell = [](const std::optional<Interval>& mean) {
    return mean ? Value(mean->value) : Value();
  };
  for (std::size_t r = 0; r < labels.size(); ++r) {
    if (const MetricResult* const metric = evaluation.results[r].find(name))
      rows.add({labels[r], cell(metric->new_users), cell(metric->returning_users)});
  }
  rows.finish();
  print_line();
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
    print_line(fmt::format(
        fmt::runtime(evaluation.prefixes
                         ? "Prefixes: {} judged; {} test users have none"
                         : "Lists: {} judged; {} skipped, for users with no relevant test item"),
        evaluation.listed_users, evaluation.skipped_users));
    if (evaluation.is_cut_in_time) print_by_kind_of_user(evaluation, labels);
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
  // A path that cannot be written should cost no time. Opening a pipe would end its reader's input.
  if (std::error_code absent; !std::filesystem::is_other(call.text("report").value_or(""), absent))
    open_report(call, {});
  const Split split = load_split(call.data(), call, context);
  const Evaluation evaluation = evaluate(split, options, context);
  for (const std::string& note : evaluation.notes) call.notice(note);
  print_results(call, evaluation, result_labels(evaluation, options.models));
  const auto report = open_report(call, evaluation);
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
