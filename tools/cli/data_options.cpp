#include "data_options.hpp"

#include <fmt/core.h>

#include <charconv>
#include <limits>
#include <sstream>

#include "datasets/cache.hpp"
#include "sparserec/error.hpp"
#include "sparserec/parameter.hpp"

namespace sparserec::cli {
namespace {

constexpr double largest_value = std::numeric_limits<float>::max();

std::optional<float> parse_float(std::string_view text) {
  float number = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && stop == text.data() + text.size() ? std::optional(number)
                                                                   : std::nullopt;
}

Scale parse_scale(std::string_view text) {
  for (const std::string_view mark : {",", ":", "..", "-"}) {
    const std::size_t at = text.find(mark, 1);
    if (at == std::string_view::npos) continue;
    const std::optional<float> min = parse_float(text.substr(0, at));
    const std::optional<float> max = parse_float(text.substr(at + mark.size()));
    if (min && max && *min < *max) return {*min, *max};
  }
  bad_call(
      fmt::format("--scale must be the lowest and the highest rating, as in 1,5; got '{}'", text));
}

/// `first` if the option is `word`, and `second` if it is its other choice.
template <class T>
std::optional<T> either(const Call& call, const std::string& option, std::string_view word, T first,
                        T second) {
  if (!call.has(option)) return std::nullopt;
  return call.required(option) == word ? first : second;
}

std::optional<Layout> layout(const Call& call) {
  if (call.text("layout") == "rows") return Layout::rows;
  if (call.text("layout") == "sheet") return Layout::sheet;
  return either(call, "layout", "lists", Layout::lists, Layout::matrix_market);
}

}  // namespace

OptionGroup data_options() {
  return {
      "Reading DATA",
      {{"layout", "rows|sheet|lists|mtx",
        "a rating on each line; users by items; a user and their items; Matrix Market"},
       {"columns", "LIST", "rows: as in item,user,-,rating,time or user=NAME,item=NAME,count=3"},
       {"header", "yes|no", "whether the first line holds names"},
       {"separator", "NAME", "comma, semicolon, tab, pipe, space or ::"},
       {"skip-lines", "N", "lines to pass over at the top"},
       {"row-labels", "yes|no", "sheet: whether the first column holds user ids"},
       {"skip-columns", "LIST", "sheet: columns that are not items, by name or number"},
       {"missing", "VALUE", "a value that means no interaction, such as 0, 99 or NA"},
       {"encoding", "NAME", "such as windows-1252 or utf-16 (default: utf-8)"},
       {"feedback", "explicit|implicit", "whether values are ratings or counts"},
       {"scale", "MIN,MAX", "the rating scale (default: that of the values)"},
       {"liked", "RATING", "the lowest liked rating (default: the top third of the scale)"},
       {"zero", "rating|unrated", "whether 0 is a rating, or means seen but not rated"},
       {"items", "FILE", "a table of item ids with titles, genres, tags or other text"}}};
}

ReadOptions read_options(const Call& call) {
  ReadOptions options;
  options.layout = layout(call);
  options.separator = call.text("separator").value_or("");
  options.columns = call.text("columns").value_or("");
  options.header = either(call, "header", "yes", true, false);
  options.row_labels = either(call, "row-labels", "yes", true, false);
  std::istringstream skipped(call.text("skip-columns").value_or(""));
  for (std::string name; std::getline(skipped, name, ',');) options.skipped_columns.push_back(name);
  options.skipped_lines = call.integer("skip-lines", 0, 1'000'000'000).value_or(0);
  options.missing = call.text("missing");
  options.encoding = call.text("encoding").value_or("");
  options.items = call.text("items").value_or("");

  ValueOptions& values = options.values;
  values.feedback =
      either(call, "feedback", "implicit", Feedback::implicit, Feedback::explicit_ratings);
  if (call.has("scale")) values.scale = parse_scale(call.required("scale"));
  values.liked = call.real("liked", -largest_value, largest_value);
  values.zero = either(call, "zero", "rating", ZeroMeans::rating, ZeroMeans::unrated);
  return options;
}

std::filesystem::path locate_data(const Call& call, const std::string& name) {
  std::error_code ignored;
  if (name == "-" || std::filesystem::exists(std::filesystem::symlink_status(name, ignored)))
    return name;
  if (const Dataset* const dataset = find_dataset(name)) return fetch_once(*dataset, call);
  const std::string near = did_you_mean(name, dataset_names());
  if (near.empty()) return name;
  throw Error(ErrorCode::io,
              fmt::format("there is no file, folder or data set '{}'.{}", name, near));
}

Ratings load_ratings(const Call& call, const std::string& name) {
  const ReadOptions options = read_options(call);
  return read_ratings(locate_data(call, name), options, call.context());
}

std::string describe(const Interpretation& interpretation) {
  if (!interpretation.is_explicit()) return "implicit feedback; every interaction is a positive";
  return fmt::format("explicit ratings from {} to {}; {} and up are liked",
                     interpretation.scale.min, interpretation.scale.max, interpretation.liked);
}

std::vector<Message> reading_notices(const Ratings& ratings) {
  const Provenance& provenance = ratings.provenance();
  std::vector<Message> notices{fmt::format("read {} as {}", provenance.source, provenance.format),
                               "taken as " + describe(ratings.interpretation())};
  if (provenance.duplicates > 0) {
    notices.push_back(fmt::format(
        "duplicates merged: {} ({})", provenance.duplicates,
        ratings.interpretation().is_explicit() ? "the latest rating counts" : "their counts add"));
  }
  notices.insert(notices.end(), provenance.notes.begin(), provenance.notes.end());
  return notices;
}

}  // namespace sparserec::cli
