#include <fmt/chrono.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ctime>

#include "command.hpp"
#include "sparserec/learnt.hpp"
#include "sparserec/summary.hpp"
#include "sparserec/workbench/describe.hpp"
#include "sparserec/workbench/loading.hpp"
#include "sparserec/workbench/options.hpp"
#include "terminal.hpp"

namespace sparserec::cli {
namespace {

Value iso_time(std::optional<Time> time) {
  return time ? Value(fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time_t{*time})))
              : Value();
}

Record facts(const Ratings& ratings, const Summary& summary) {
  return {{"source", ratings.provenance().source},
          {"format", ratings.provenance().format},
          {"first_row", ratings.provenance().first_row},
          {"interpretation", describe(ratings.interpretation())},
          {"users", ratings.users().size()},
          {"items", ratings.items().size()},
          {"ratings", ratings.size()},
          {"density", summary.density},
          {"duplicates", ratings.provenance().duplicates},
          {"unrated", summary.unrated},
          {"positives", summary.liked},
          {"mean", summary.mean},
          {"min", summary.min},
          {"max", summary.max},
          {"first_time", iso_time(summary.first_time)},
          {"last_time", iso_time(summary.last_time)}};
}

Record as_record(const Activity& activity) {
  return {{"least", activity.least},       {"median", activity.median},
          {"most", activity.most},         {"with_none", activity.with_none},
          {"with_one", activity.with_one}, {"top_tenth_share", activity.top_tenth_share}};
}

std::vector<std::string> spelt(const std::vector<Message>& messages) {
  std::vector<std::string> texts(messages.size());
  std::ranges::transform(messages, texts.begin(), with_flags);
  return texts;
}

std::vector<std::string> notes(const Ratings& ratings, const Summary& summary) {
  std::vector<std::string> all = spelt(ratings.provenance().notes);
  if (const auto& ids = summary.lookalike_ids) {
    all.push_back(
        fmt::format("ids are compared exactly, so '{}' and '{}' are two", ids->first, ids->second));
  }
  return all;
}

void print_data_as_json(const Ratings& ratings, const Summary& summary) {
  const Interpretation& meaning = ratings.interpretation();
  List histogram;
  for (const ValueRange& bar : summary.histogram) {
    histogram.emplace_back(Record{{"low", bar.low}, {"high", bar.high}, {"count", bar.count}});
  }
  Record record = facts(ratings, summary);
  record.insert(record.end(), {{"feedback", meaning.is_explicit() ? "explicit" : "implicit"},
                               {"scale", List{meaning.scale.min, meaning.scale.max}},
                               {"liked", meaning.is_explicit() ? Value(meaning.liked) : Value()},
                               {"histogram", std::move(histogram)},
                               {"per_user", as_record(summary.users)},
                               {"per_item", as_record(summary.items)},
                               {"item_fields", names_of(ratings.metadata().fields)},
                               {"notes", notes(ratings, summary)},
                               {"doubts", spelt(ratings.provenance().doubts)}});
  print_json(record);
}

void print_histogram(const std::vector<ValueRange>& histogram) {
  if (histogram.empty()) return;
  constexpr Offset longest_bar = 40;
  const Offset most = std::ranges::max(histogram, {}, &ValueRange::count).count;
  print_line();
  RowPrinter printer(Format::table, {{"value"}, {"count"}, {""}});
  for (const ValueRange& bar : histogram) {
    printer.add(
        {bar.is_single() ? fmt::format("{}", bar.low) : fmt::format("{} to {}", bar.low, bar.high),
         bar.count, std::string((bar.count * longest_bar + most - 1) / most, '#')});
  }
  printer.finish();
}

void print_long_tail(const Summary& summary) {
  print_line();
  RowPrinter printer(Format::table, {{"ratings per"},
                                     {"least"},
                                     {"median"},
                                     {"most"},
                                     {"with none"},
                                     {"with one"},
                                     {"top tenth's share", 2}});
  for (const auto& [name, activity] : {std::pair{"user", summary.users}, {"item", summary.items}}) {
    List row{name};
    for (const auto& entry : as_record(activity)) row.push_back(entry.second);
    printer.add(row);
  }
  printer.finish();
}

void inspect_data(const Call& call) {
  const ReadOptions options = to_read_options(call);
  const Ratings ratings = read_ratings(call.data().locate(call.context()), options, call.context());
  const Summary summary = summarize(ratings);
  if (call.format() == Format::json) return print_data_as_json(ratings, summary);

  Record record = facts(ratings, summary);
  record.emplace_back("item_fields",
                      fmt::to_string(fmt::join(names_of(ratings.metadata().fields), ", ")));
  std::vector<std::string> remarks;
  for (const std::string& note : notes(ratings, summary)) remarks.push_back("Note: " + note);
  for (const std::string& doubt : spelt(ratings.provenance().doubts)) {
    remarks.push_back("Doubt, which stops fitting: " + doubt);
  }
  if (call.format() == Format::csv) {
    record.emplace_back("remarks", fmt::to_string(fmt::join(remarks, ". ")));
    return print_record(Format::csv, record);
  }
  if (ratings.metadata().fields.empty()) record.pop_back();
  print_record(Format::table, record);
  print_histogram(summary.histogram);
  print_long_tail(summary);
  if (!remarks.empty()) print_line();
  for (const std::string& remark : remarks) print_line(remark);
}

void inspect_model(const Call& call, const std::string& path) {
  const Model model = Model::load(path, call.context());
  Record record{{"model", model.spec()},
                {"interpretation", describe(model.interpretation())},
                {"predicts_ratings", model.predicts_ratings()},
                {"users", model.users().size()},
                {"items", model.items().size()},
                {"ratings", model.histories().entries()},
                {"has_histories", model.users().size() > 0},
                {"has_titles", !model.titles().empty()},
                {"bytes", std::filesystem::file_size(path)}};
  if (call.format() == Format::json) {
    Record arrays;
    for (const auto& [name, bytes] : stored_arrays(model)) arrays.emplace_back(name, bytes);
    record.emplace_back("array_bytes", std::move(arrays));
  }
  print_record(call.format(), record);
}

void run_inspect(const Call& call) {
  const std::string& name = call.arguments()[0];
  if (!is_model_file(name)) return inspect_data(call);
  if (call.arguments().size() > 1) bad_call("give one MODEL");
  inspect_model(call, name);
}

}  // namespace

Command inspect_command() {
  return {
      .name = "inspect",
      .arguments = {"DATA...|MODEL"},
      .summary = "Show how a file is read, and what it holds.",
      .details =
          "Run it first on a new file. It shows the layout and columns, what was assumed of the "
          "values, counts, a histogram and the long tail. It reports doubts, and stops on none. "
          "Of a model it checks every byte, and shows the parameters and sizes.",
      .groups = {data_options()},
      .examples = {"sparserec inspect ratings.csv", "sparserec inspect films.srec",
                   "sparserec inspect plays.tsv.gz --columns user=listener,item=track,count=4",
                   "sparserec inspect survey.csv --layout sheet --missing 99 --skip-columns 1"},
      .run = run_inspect};
}

}  // namespace sparserec::cli
