#include "evaluation_output.hpp"

#include <fmt/format.h>

#include <cmath>

#include "sparserec/build_info.hpp"

namespace sparserec::cli {
namespace {

Value seconds(const ModelResult& result, double taken) {
  return result.is_outside ? Value() : Value(taken);
}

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
          {"fit_seconds", seconds(result, result.fit_seconds)},
          {"test_seconds", seconds(result, result.test_seconds)},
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
    List row = lead(r);
    row.insert(row.end(),
               {result.rating_fallbacks + result.list_fallbacks,
                seconds(result, result.fit_seconds), seconds(result, result.test_seconds)});
    rows.add(row);
  }
  rows.finish();
}

}  // namespace

Value bound(double value) { return std::isnan(value) ? Value() : Value(value); }

std::string checksum_text(std::uint64_t checksum) { return fmt::format("{:016x}", checksum); }

Record run_record(const std::string& source, const DataRecord& data, const Context& context) {
  const Interpretation& meaning = data.interpretation;
  Record interpretation{{"feedback", meaning.is_explicit() ? "explicit" : "implicit"}};
  if (meaning.is_explicit()) {
    interpretation.emplace_back("scale", List{meaning.scale.min, meaning.scale.max});
    interpretation.emplace_back("liked", meaning.liked);
  }
  return {{"version", version()},
          {"instruction_set", instruction_set()},
          {"seed", context.seed},
          {"data", Record{{"source", source},
                          {"checksum", checksum_text(data.checksum)},
                          {"ratings", data.ratings},
                          {"users", data.users},
                          {"items", data.items}}},
          {"interpretation", interpretation}};
}

Record evaluation_record(const Evaluation& evaluation) {
  List checksums;
  for (const std::uint64_t sum : evaluation.test_checksums)
    checksums.emplace_back(checksum_text(sum));
  List results;
  for (const ModelResult& result : evaluation.results) results.emplace_back(result_record(result));
  return {{"split", evaluation.split},
          {"folds", checksums.size()},
          {"test_checksums", checksums},
          {"test_ratings", evaluation.test_ratings},
          {"listed_users", evaluation.listed_users},
          {"skipped_users", evaluation.skipped_users},
          {"rank_among", std::string(evaluation.rank_among == RankAmong::cold ? "cold" : "all")},
          {"results", results},
          {"best_ratings", winner_value(evaluation, evaluation.best_ratings)},
          {"best_lists", winner_value(evaluation, evaluation.best_lists)},
          {"notes", evaluation.notes}};
}

std::vector<std::string> result_labels(const Evaluation& evaluation,
                                       std::vector<std::string> typed) {
  for (std::size_t r = typed.size(); r < evaluation.results.size(); ++r) {
    const ModelResult& result = evaluation.results[r];
    typed.push_back(result.is_outside ? result.model
                                      : result.model.substr(0, result.model.find(':')));
  }
  return typed;
}

std::string describe_split(const Evaluation& evaluation) {
  const std::size_t folds = evaluation.test_checksums.size();
  const bool is_cold = evaluation.rank_among == RankAmong::cold && evaluation.listed_users > 0;
  return fmt::format("split {}: {} test ratings in {} {}{}", evaluation.split,
                     evaluation.test_ratings, folds, folds == 1 ? "fold" : "folds",
                     is_cold ? "; only items with no training data are ranked" : "");
}

double margin_of(const Interval& interval) {
  return std::max(interval.high - interval.value, interval.value - interval.low);
}

std::vector<std::string> verdicts(const Evaluation& evaluation,
                                  const std::vector<std::string>& labels) {
  std::vector<std::string> sentences;
  const auto add = [&](const std::optional<Winner>& winner, std::string_view purpose) {
    if (!winner || labels.size() < 2) return;
    std::vector<std::string> rivals;
    for (std::size_t r = 0; r < labels.size(); ++r) {
      const MetricResult* const metric = evaluation.results[r].find(winner->metric);
      if (metric != nullptr && metric->is_within_noise_of_best()) rivals.push_back(labels[r]);
    }
    sentences.push_back(fmt::format(
        "Best for {}, by {}: {}{}", purpose, winner->metric, labels[winner->result],
        rivals.empty() ? "" : fmt::format(" (within noise: {})", fmt::join(rivals, "; "))));
  };
  add(evaluation.best_ratings, "predicting ratings");
  add(evaluation.best_lists, "lists");
  return sentences;
}

bool is_error_metric(const std::string& metric) { return metric.find('@') == std::string::npos; }

void print_records_csv(const std::vector<Record>& records) {
  std::vector<Column> columns;
  for (const auto& field : records.front()) columns.push_back({field.first});
  RowPrinter rows(Format::csv, columns);
  for (const Record& record : records) {
    List row;
    for (const auto& field : record) row.push_back(field.second);
    rows.add(row);
  }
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
  for (const std::string& sentence : verdicts(evaluation, labels)) print_line(sentence);
  if (evaluation.results.front().is_outside) return;
  print_line();
  print_line("Settings:");
  for (const ModelResult& result : evaluation.results) {
    if (!result.is_outside) print_line("  " + result.model);
  }
}

}  // namespace sparserec::cli
