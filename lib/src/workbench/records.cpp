#include "sparserec/workbench/records.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/loops.hpp"
#include "sparserec/build_info.hpp"

namespace sparserec::workbench {
namespace {

Value seconds(const ModelResult& result, double taken) {
  return result.is_outside ? Value() : Value(taken);
}

Record interval_record(const Interval& interval) {
  return {{"value", interval.value},
          {"low", number_or_null(interval.low)},
          {"high", number_or_null(interval.high)}};
}

Record result_record(const ModelResult& result) {
  Record metrics;
  for (const MetricResult& metric : result.metrics) {
    Record record = interval_record(metric.mean);
    record.emplace_back("against_best",
                        metric.against_best ? interval_record(*metric.against_best) : Value());
    record.emplace_back("by_fold", List(metric.by_fold.begin(), metric.by_fold.end()));
    if (metric.new_users) record.emplace_back("new_users", interval_record(*metric.new_users));
    if (metric.returning_users)
      record.emplace_back("returning_users", interval_record(*metric.returning_users));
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

Record data_record(const std::string& source, const DataRecord& data) {
  const Interpretation& meaning = data.interpretation;
  Record interpretation{{"feedback", meaning.is_explicit() ? "explicit" : "implicit"}};
  if (meaning.is_explicit()) {
    interpretation.emplace_back("scale", List{meaning.scale.min, meaning.scale.max});
    interpretation.emplace_back("liked", meaning.liked);
  }
  return {{"data", Record{{"source", source},
                          {"checksum", checksum_text(data.checksum)},
                          {"ratings", data.ratings},
                          {"users", data.users},
                          {"items", data.items}}},
          {"interpretation", interpretation}};
}

}  // namespace

std::string checksum_text(std::uint64_t checksum) { return fmt::format("{:016x}", checksum); }

Record run_record(const Context& context) {
  return {{"version", version()}, {"instruction_set", instruction_set()}, {"seed", context.seed}};
}

Record evaluation_record(const std::string& source, const Evaluation& evaluation,
                         const Context& context) {
  const Record found{
      {"split", evaluation.split},
      {"folds", evaluation.test_checksums.size()},
      {"test_checksums", mapped(evaluation.test_checksums, checksum_text)},
      {"test_ratings", evaluation.test_ratings},
      {"listed_users", evaluation.listed_users},
      {"skipped_users", evaluation.skipped_users},
      {"rank_among", std::string(evaluation.rank_among == RankAmong::cold ? "cold" : "all")},
      {"keep_seen", evaluation.keep_seen},
      {"prefixes", evaluation.prefixes},
      {"repeats", evaluation.repeats},
      {"new_users", evaluation.is_cut_in_time ? Value(evaluation.new_users) : Value()},
      {"results", mapped(evaluation.results, result_record)},
      {"best_ratings", winner_value(evaluation, evaluation.best_ratings)},
      {"best_lists", winner_value(evaluation, evaluation.best_lists)},
      {"notes", evaluation.notes}};
  return joined(joined(run_record(context), data_record(source, evaluation.data)), found);
}

std::vector<Record> trial_records(const Tuning& tuning, const Spelling& spelling) {
  std::vector<Record> records;
  records.reserve(tuning.trials.size());
  for (std::size_t t = 0; t < tuning.trials.size(); ++t) {
    const Trial& trial = tuning.trials[t];
    const Interval value = trial.value.value_or(Interval{NAN, NAN, NAN});
    records.push_back({{"trial", t + 1},
                       {"model", trial.model},
                       {"value", number_or_null(value.value)},
                       {"low", number_or_null(value.low)},
                       {"high", number_or_null(value.high)},
                       {"seconds", trial.seconds},
                       {"error", trial.value ? Value() : Value(spelling(trial.error))},
                       {"best", t == tuning.best}});
  }
  return records;
}

Record tuning_record(const std::string& source, const Split& split, const Tuning& tuning,
                     const Context& context, const Spelling& spelling) {
  Record record{{"model", tuning.model()},
                {"metric", tuning.metric},
                {"value", tuning.trials[tuning.best].value->value},
                {"searched", tuning.searched},
                {"split", split.spec()},
                {"validation", tuning.validation},
                {"resumed", tuning.resumed}};
  record = joined(joined(record, run_record(context)), data_record(source, tuning.data));
  record.emplace_back("trials", trial_records(tuning, spelling));
  return record;
}

}  // namespace sparserec::workbench
