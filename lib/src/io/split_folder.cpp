#include "io/split_folder.hpp"

#include <system_error>

#include "base/fail.hpp"
#include "base/settings.hpp"
#include "data/split_rules.hpp"
#include "io/sources/text_source.hpp"

namespace sparserec {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view record_name = "sparserec-split";

std::span<const Parameter> record_parameters() {
  static const std::vector<Parameter> parameters{
      {"folds", integers(1, max_folds), "1"},
      {"histories", true_or_false(), "false"},
      {"items", true_or_false(), "false"},
      {"cut_in_time", {}, "[]"},
      {"ordered", true_or_false(), "false"},
      {"feedback", one_of({"explicit", "implicit"}), "auto"},
      {"zero", one_of({"rating"}), "auto"},
      {"min", reals(-unbounded), "auto"},
      {"max", reals(-unbounded), "auto"},
      {"liked", reals(-unbounded), "auto"}};
  return parameters;
}

SplitRecord parse_record(const Settings& settings) {
  SplitRecord record{settings.integer("folds"), settings.flag("histories"), settings.flag("items"),
                     std::string(settings.list("cut_in_time").front())};
  ValueOptions& values = record.values;
  values.ordered = settings.flag("ordered");
  const auto number = [&](std::string_view key) { return static_cast<float>(settings.real(key)); };
  if (!settings.is_auto("feedback")) {
    const bool is_implicit = settings.text("feedback") == "implicit";
    values.feedback = is_implicit ? Feedback::implicit : Feedback::explicit_ratings;
  }
  if (!settings.is_auto("zero")) values.zero = ZeroMeans::rating;
  if (!settings.is_auto("min")) values.scale = Scale{number("min"), number("max")};
  if (!settings.is_auto("liked")) values.liked = number("liked");
  return record;
}

/// Empty if the file is not text.
std::string first_line(const Location& file) {
  try {
    const Context context;
    TextSource source(file, "", context);
    const std::string_view start = source.peek(1000);
    return std::string(start.substr(0, start.find_first_of("\r\n")));
  } catch (const Error&) {
    return "";
  }
}

}  // namespace

std::optional<SplitFolder> SplitFolder::open(const fs::path& path) {
  SplitFolder folder;
  folder.path_ = path;
  if (std::error_code absent; fs::is_regular_file(path, absent))
    folder.members_ = files_in(path).value_or(folder.members_);
  const std::string line = first_line(folder.locate(SplitRecord::file));
  if (spec_name(line) != record_name) return std::nullopt;
  try {
    folder.record_ = parse_record(Settings(line, record_parameters()));
    return folder;
  } catch (const Error& error) {
    fail(ErrorCode::bad_data, "{} is damaged: {}", (path / SplitRecord::file).string(),
         error.what());
  }
}

Location SplitFolder::locate(std::string_view name) const {
  if (std::ranges::count(members_, name, &Location::plain_name) > 1) {
    fail(ErrorCode::bad_data, "{} holds several files named {}. Unpack it, and name one folder",
         path_.string(), name);
  }
  const auto found = std::ranges::find(members_, name, &Location::plain_name);
  return found == members_.end() ? path_ / name : *found;
}

std::string SplitRecord::text() const {
  std::string line = fmt::format("{}:folds={},histories={},items={}", record_name, folds,
                                 has_histories, has_items);
  if (!cut_in_time.empty()) line += fmt::format(",cut_in_time=[{}]", cut_in_time);
  if (values.ordered) line += ",ordered=true";
  if (values.feedback) {
    line += values.feedback == Feedback::implicit ? ",feedback=implicit" : ",feedback=explicit";
  }
  if (values.zero) line += ",zero=rating";
  if (values.scale) line += fmt::format(",min={},max={}", values.scale->min, values.scale->max);
  if (values.liked) line += fmt::format(",liked={}", *values.liked);
  return line + '\n';
}

std::string SplitRecord::part_file(std::string_view part, std::size_t fold) const {
  return fmt::format("{}{}.csv", part, folds == 1 ? "" : std::to_string(fold + 1));
}

std::vector<std::string> SplitRecord::files() const {
  std::vector<std::string> names;
  if (has_items) names.emplace_back(items_file);
  for (std::size_t fold = 0; fold < folds; ++fold) {
    names.insert(names.end(), {part_file("train", fold), part_file("test", fold)});
    if (has_histories) names.push_back(part_file("histories", fold));
  }
  return names;
}

}  // namespace sparserec
