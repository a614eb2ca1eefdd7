#include "evaluation_output.hpp"

#include <fmt/format.h>

#include <cmath>

namespace sparserec::cli {
namespace {

Value bound(double value) { return std::isnan(value) ? Value() : Value(value); }

Record interval_record(const Interval& interval) {
  return {{"value", interval.value}, {"low", bound(interval.low)}, {"high", bound(interval.high)}};
}

Record result_record(const ModelResult& result) {
  Record metrics;
  for (const MetricResult& metric : result.metrics) {
    Record record = interval_record(metric.mean);
    record.emplace_back("against_best",
                        metric.against_best ? interval_record(*metric.against_best) : Value());
    metrics.emplace_back(metric.name, record);
  }
  return {{"model", result.model},
          {"metrics", metrics},
          {"fit_seconds", result.fit_seconds},
          {"test_seconds", result.test_seconds},
          {"fallbacks", result.rating_fallbacks + result.list_fallbacks},
          {"rating_fallbacks", result.rating_fallbacks},
          {"list_fallbacks", result.list_fallbacks}};
}

Value winner_value(const Evaluation& evaluation, const std::optional<Winner>& winner) {
  if (!winner) return {};
  return Record{{"model", evaluation.results[winner->result].model}, {"metric", winner->metric}};
}

std::string metric_cell(const MetricResult* metric, bool is_compared) {
  if (metric == nullptr) return "-";
  std::string cell = fmt::format("{:.4f}", metric->mean.value);
  const double margin =
      std::max(metric->mean.high - metric->mean.value, metric->mean.value - metric->mean.low);
  if (!std::isnan(margin)) cell += fmt::format(" ±{:.4f}", margin);
  if (is_compared && !metric->against_best) cell += " *";
  return metric->is_within_noise_of_best() ? cell + " ~" : cell;
}

void print_winner(const Evaluation& evaluation, const std::optional<Winner>& winner,
                  const std::vector<std::string>& labels, std::string_view purpose) {
  if (!winner) return;
  std::vector<std::string> rivals;
  for (std::size_t r = 0; r < labels.size(); ++r) {
    const MetricResult* const metric = evaluation.results[r].find(winner->metric);
    if (metric != nullptr && metric->is_within_noise_of_best()) rivals.push_back(labels[r]);
  }
  print_line(fmt::format(
      "Best for {}, by {}: {}{}", purpose, winner->metric, labels[winner->result],
      rivals.empty() ? "" : fmt::format(" (within noise: {})", fmt::join(rivals, "; "))));
}

/// Prints one row for each model: `lead(r)`, then its fallbacks and times.
template <class Lead>
void print_rows(Format format, const Evaluation& evaluation, std::vector<Column> columns,
                const Lead& lead) {
  columns.insert(columns.end(), {{"fallbacks"}, {"fit_seconds", 3}, {"test_seconds", 3}});
  RowPrinter rows(format, columns);
  for (std::size_t r = 0; r < evaluation.results.size(); ++r) {
    const ModelResult& result = evaluation.results[r];
    List row = lead(r);
    row.insert(row.end(), {result.rating_fallbacks + result.list_fallbacks, result.fit_seconds,
                           result.test_seconds});
    rows.add(row);
  }
  rows.finish();
}

}  // namespace

Record evaluation_record(const Evaluation& evaluation) {
  List results;
  for (const ModelResult& result : evaluation.results) results.emplace_back(result_record(result));
  return {{"test_ratings", evaluation.test_ratings},
          {"listed_users", evaluation.listed_users},
          {"skipped_users", evaluation.skipped_users},
          {"results", results},
          {"best_ratings", winner_value(evaluation, evaluation.best_ratings)},
          {"best_lists", winner_value(evaluation, evaluation.best_lists)}};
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
      row.insert(row.end(), {bound(mean.value), bound(mean.low), bound(mean.high)});
    }
    return row;
  });
}

void print_evaluation_table(const Evaluation& evaluation, std::vector<std::string> labels) {
  for (std::size_t r = labels.size(); r < evaluation.results.size(); ++r) {
    const std::string& spec = evaluation.results[r].model;
    labels.push_back(spec.substr(0, spec.find(':')));
  }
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
  if (is_compared) {
    print_winner(evaluation, evaluation.best_ratings, labels, "predicting ratings");
    print_winner(evaluation, evaluation.best_lists, labels, "lists");
  }
  print_line();
  print_line("Settings:");
  for (const ModelResult& result : evaluation.results) print_line("  " + result.model);
}

}  // namespace sparserec::cli
