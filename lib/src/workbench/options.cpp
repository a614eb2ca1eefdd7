#include "sparserec/workbench/options.hpp"

#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <limits>
#include <sstream>
#include <system_error>

#include "base/fail.hpp"
#include "base/strings.hpp"
#include "sparserec/workbench/datasets.hpp"

namespace sparserec::workbench {
namespace {

Scale parse_scale(std::string_view text) {
  for (const std::string_view mark : {",", ":", "..", "-"}) {
    const std::size_t at = text.find(mark, 1);
    if (at == std::string_view::npos) continue;
    const std::optional<float> min = parse_number(text.substr(0, at));
    const std::optional<float> max = parse_number(text.substr(at + mark.size()));
    if (min && max && *min < *max && std::isfinite(*max - *min)) return {*min, *max};
  }
  fail(ErrorCode::invalid_argument,
       "⟦scale⟧ must be the lowest and the highest rating, as in 1,5; got '{}'", text);
}

std::uint64_t parse_bytes(const std::string& text) {
  const std::size_t digits = std::min(text.find_first_not_of("0123456789."), text.size());
  std::string unit;
  for (const unsigned char c : text.substr(digits)) {
    if (c != ' ') unit += static_cast<char>(std::toupper(c));
  }
  double number = 0;
  const char* const end = text.data() + digits;
  if (std::from_chars(text.data(), end, number).ptr != end) number = 0;
  int power = 0;
  for (const std::string prefix : {"", "K", "M", "G", "T"}) {
    const double base = unit == prefix + "IB" ? 1024 : 1000;
    const double bytes = number * std::pow(base, power++);
    const bool matches = unit == prefix || unit == prefix + "B" || unit == prefix + "IB";
    if (matches && bytes >= 1 && bytes <= 1e18) return static_cast<std::uint64_t>(bytes);
  }
  fail(ErrorCode::invalid_argument, "⟦memory⟧ must be a size such as 500M or 8G; got '{}'", text);
}

/// "holdout:test=0.2 (ratings drawn at random)"
std::string describe_kind(const SplitKind& kind) {
  std::string spec = kind.name;
  for (const Parameter& parameter : kind.parameters) {
    if (parameter.default_value.empty()) continue;
    spec += fmt::format("{}{}={}", spec == kind.name ? ':' : ',', parameter.name,
                        parameter.default_value);
  }
  return fmt::format("{} ({})", spec, kind.summary);
}

Option keep_seen_option() {
  return {"keep-seen", "", "let lists hold seen items, and test on repeats too"};
}

Option prefixes_option() {
  return {"prefixes", "",
          "predict each test event from the user's events before it, as for sessions"};
}

std::filesystem::path default_journal(const Context& context) {
  if (const auto cache = cache_folder()) {
    std::filesystem::path folder = *cache / ".tuning";
    std::error_code error;
    std::filesystem::create_directories(folder, error);
    if (!error && access(folder.c_str(), W_OK) == 0) return folder;
  }
  context.notify("the cache cannot be written, so this search cannot be resumed; see ⟦journal⟧");
  return {};
}

}  // namespace

std::vector<Option> options_of_running() {
  return {{"threads", "N", "threads to use (default: all); results do not depend on it"},
          {"seed", "N", "seed of every random choice (default: 0)"},
          {"memory", "SIZE", "refuse work that needs more, such as 8G (default: what there is)"}};
}

Context to_context(const OptionValues& given) {
  return {.threads = static_cast<int>(given.integer("threads", 1, 4096).value_or(0)),
          .seed = given.integer("seed", 0, std::numeric_limits<std::uint64_t>::max()).value_or(0),
          .memory_limit = given.has("memory") ? parse_bytes(given.required("memory")) : 0};
}

std::vector<Option> options_of_reading() {
  return {
      {"layout", "rows|sheet|lists|baskets|mtx",
       "a rating on each line; users by items; a user and their items; items alone; Matrix Market"},
      {"columns", "LIST",
       "rows: as in item,user,-,rating,time or user=NAME,item=NAME,count=3,event=4"},
      {"events", "LIST",
       "the types of event to keep, with weights, as in view=1,purchase=10; or all"},
      {"time-format", "FORMAT", "such as %d/%m/%Y, or a unit such as milliseconds or spreadsheet"},
      {"header", "yes|no", "whether the first line holds names"},
      {"separator", "NAME", "comma, semicolon, tab, pipe, space or ::"},
      {"skip-lines", "N", "lines to pass over at the top"},
      {"row-labels", "yes|no", "sheet: whether the first column holds user ids"},
      {"skip-columns", "LIST", "sheet: columns that are not items, by name or number"},
      {"missing", "VALUE", "what means no interaction or no id, such as 99, NULL or user=0", true},
      {"unrated", "VALUE", "what means seen but not rated, such as -1"},
      {"returns", "net|drop",
       "take negative counts off their purchases (default), or leave them out"},
      {"encoding", "NAME", "such as windows-1252 or utf-16 (default: utf-8)"},
      {"feedback", "explicit|implicit", "whether values are ratings or counts"},
      {"scale", "MIN,MAX", "the rating scale (default: that of the values)"},
      {"liked", "RATING", "the lowest liked rating (default: the top third of the scale)"},
      {"zero", "rating|unrated", "whether 0 is a rating, or means seen but not rated"},
      {"ordered", "", "the order of the rows, or of the items on a line, is their order in time"},
      {"items", "FILE", "a table of item ids with titles, genres, tags or other text"}};
}

ReadOptions to_read_options(const OptionValues& given) {
  ReadOptions options;
  options.layout = given.choice<Layout>("layout", {Layout::rows, Layout::sheet, Layout::lists,
                                                   Layout::baskets, Layout::matrix_market});
  options.separator = given.text("separator").value_or("");
  options.columns = given.text("columns").value_or("");
  options.header = given.choice<bool>("header", {true, false});
  options.row_labels = given.choice<bool>("row-labels", {true, false});
  std::istringstream skipped(given.text("skip-columns").value_or(""));
  for (std::string name; std::getline(skipped, name, ',');) options.skipped_columns.push_back(name);
  options.skipped_lines = given.integer("skip-lines", 0, 1'000'000'000).value_or(0);
  if (given.has("missing")) options.missing = join(given.texts("missing"), "|");
  options.events = given.text("events").value_or("");
  options.time_format = given.text("time-format").value_or("");
  options.encoding = given.text("encoding").value_or("");
  options.items = given.text("items").value_or("");

  ValueOptions& values = options.values;
  values.feedback =
      given.choice<Feedback>("feedback", {Feedback::explicit_ratings, Feedback::implicit});
  if (given.has("scale")) values.scale = parse_scale(given.required("scale"));
  constexpr double largest = std::numeric_limits<float>::max();
  values.liked = given.real("liked", -largest, largest);
  values.ordered = given.has("ordered");
  values.unrated = given.text("unrated");
  values.returns = given.choice<Returns>("returns", {Returns::net, Returns::drop});
  values.zero = given.choice<ZeroMeans>("zero", {ZeroMeans::rating, ZeroMeans::unrated});
  return options;
}

std::vector<Option> options_of_splitting() {
  std::string help =
      "what to test on (default: backtest for implicit feedback with times, last for ordered "
      "data without times, else holdout):";
  for (const SplitKind& kind : split_kinds()) help += " " + describe_kind(kind) + ",";
  help.pop_back();
  return {{"split", "SPEC", help}, {"test", "FILE", "train on all of DATA, and test on this file"}};
}

std::vector<Option> options_of_evaluation() {
  return {
      {"model", "SPEC", "a model to judge (default: a set that suits the data)", true},
      {"metric", "NAME", "a metric (default: those that suit the models)", true},
      {"candidates", "FILE",
       "rank only these items: a line is a user and their items, or (user,item) and the others"},
      {"rank-among", "all|cold",
       "rank all unseen items, or only those with no training data (default: cold for "
       "⟦split=items⟧)"},
      keep_seen_option(),
      prefixes_option(),
      {"scores", "FILE",
       "also judge another program's predictions or lists: rows of user, item and score", true}};
}

EvaluationOptions to_evaluation_options(const OptionValues& given, const Context& context) {
  EvaluationOptions options{.models = given.texts("model"), .metrics = given.texts("metric")};
  given.at_most_one_of({"rank-among", "candidates"});
  options.rank_among = given.choice<RankAmong>("rank-among", {RankAmong::all, RankAmong::cold});
  options.keep_seen = given.has("keep-seen");
  options.prefixes = given.has("prefixes");
  validate(options);
  const std::string encoding = to_read_options(given).encoding;
  if (const auto file = given.text("candidates")) {
    options.candidates = read_candidates(*file, encoding, context);
  }
  for (const std::string& file : given.texts("scores")) {
    options.scores.push_back(read_scores(file, encoding, context));
  }
  return options;
}

std::vector<Option> options_of_tuning() {
  return {
      {"model", "SPEC", "the model; the parameters that you give stay fixed"},
      {"metric", "NAME", "what to improve (default: rmse, or for lists ndcg@10)"},
      {"trials", "N", "how many settings to try (default: 30, unless ⟦seconds⟧)"},
      {"seconds", "S", "stop after this long"},
      {"validation", "SPEC", "how to split the training part (default: as the test part was cut)"},
      keep_seen_option(),
      prefixes_option(),
      {"journal", "FILE", "keep the trials here, to lengthen the search later"}};
}

TuningOptions to_tuning_options(const OptionValues& given, const Context& context) {
  TuningOptions options{.model = given.required("model"),
                        .metric = given.text("metric").value_or(""),
                        .validation = given.text("validation").value_or(""),
                        .seconds = given.real("seconds", 0, 1e9),
                        .keep_seen = given.has("keep-seen"),
                        .prefixes = given.has("prefixes"),
                        .values = to_read_options(given).values};
  options.trials = given.integer("trials", 1, max_trials)
                       .value_or(options.seconds ? max_trials : options.trials);
  validate_tuning(options);
  options.journal = given.has("journal") ? std::filesystem::path(given.required("journal"))
                                         : default_journal(context);
  options.on_trial = [context](std::size_t number, const Trial& trial) {
    context.notify(trial.value
                       ? Message::routine(fmt::format("trial {}: {:.4f} {}", number,
                                                      trial.value->value, trial.model))
                       : Message(fmt::format("trial {} failed: {}", number, trial.error.marked())));
  };
  return options;
}

}  // namespace sparserec::workbench
