#include "io/split_folder.hpp"

#include <fstream>
#include <system_error>

#include "base/fail.hpp"
#include "base/settings.hpp"
#include "io/sources/folder.hpp"
#include "linalg/csr.hpp"
#include "sparserec/split.hpp"

namespace sparserec {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view record_name = "sparserec-split";

std::span<const Parameter> record_parameters() {
  static const std::vector<Parameter> parameters{
      {"folds", integers(1, max_folds), "1"},
      {"histories", true_or_false(), "false"},
      {"items", true_or_false(), "false"},
      {"feedback", one_of({"explicit", "implicit"}), "auto"},
      {"zero", one_of({"rating"}), "auto"},
      {"min", reals(-unbounded), "auto"},
      {"max", reals(-unbounded), "auto"},
      {"liked", reals(-unbounded), "auto"}};
  return parameters;
}

SplitRecord parse_record(const Settings& settings) {
  SplitRecord record{settings.integer("folds"), settings.flag("histories"), settings.flag("items")};
  ValueOptions& values = record.values;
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

/// The file of this name in a folder or in an archive. If there is none, a path that does not open.
Location locate(const fs::path& folder, std::string_view name) {
  std::error_code ignored;
  if (!fs::is_regular_file(folder, ignored)) return folder / name;
  std::vector<Location> found = files_in(folder).value_or(std::vector<Location>());
  std::erase_if(found, [&](const Location& file) { return file.plain_name() != name; });
  if (found.size() > 1) {
    fail(ErrorCode::bad_data, "{} holds several files named {}. Unpack it, and name one folder",
         folder.string(), name);
  }
  return found.empty() ? folder / name : found.front();
}

/// Empty if it cannot be read.
std::string first_line(const Location& file) {
  constexpr std::size_t max_bytes = 1000;
  std::string line(max_bytes, '\n');
  if (file.member) {
    Archive archive(file.path);
    for (std::size_t i = 0; i <= file.member->number; ++i) archive.next_file();
    archive.read().copy(line.data(), max_bytes - 1);
  } else {
    std::ifstream(file.path).read(line.data(), max_bytes - 1);
  }
  return line.substr(0, line.find_first_of("\r\n"));
}

/// Moves the pairs of `revealed` out of the fold's test part, into its histories.
void separate_histories(Fold& fold, const Ratings& revealed, const Context& context) {
  const SparseView both = fold.test.matrix();
  std::vector<std::uint8_t> flags(both.entries());
  for_each_entry(both, context, [&](Index user, Offset at) {
    const std::optional<Index> row = revealed.users().find(fold.test.users()[user]);
    const std::optional<Index> column = revealed.items().find(fold.test.items()[both.indices[at]]);
    flags[at] = row && column && find_entry(revealed.matrix().row(*row), *column);
  });
  fold.histories = fold.test.select(flags, context);
  for (std::uint8_t& flag : flags) flag ^= 1;
  fold.test = fold.test.select(flags, context);
}

Fold read_written_fold(const fs::path& folder, const SplitRecord& record, std::size_t number,
                       ReadOptions options, const Context& context) {
  const ValueOptions& given = options.values;
  if (!given.feedback && !given.scale && !given.liked && !given.zero)
    options.values = record.values;
  const auto part = [&](std::string_view name) {
    return locate(folder, record.part_file(name, number));
  };
  DataFiles files{{part("train"), part("test")}};
  if (record.has_items) files.metadata.push_back(locate(folder, SplitRecord::items_file));
  if (!record.has_histories) return read_fold(files, options, context);

  // Read along with the test part, the histories come under the same ids.
  files.ratings.push_back(part("histories"));
  Fold fold = read_fold(files, options, context);
  separate_histories(fold, read_ratings(DataFiles{{files.ratings.back()}}, {}, context), context);
  return fold;
}

Split all_folds(const fs::path& folder, const ReadOptions& options, const std::string& spec) {
  if (const std::optional<SplitRecord> record = SplitRecord::read(folder)) {
    const auto read = [=](std::size_t number, const Context& context) {
      return read_written_fold(folder, *record, number, options, context);
    };
    return {record->folds, read, spec};
  }
  if (!fs::exists(folder) && folder != "-") {
    fail(ErrorCode::io, "cannot open {}: there is no such file or folder", folder.string());
  }
  const std::vector<DataFiles> folds = find_folds(folder);
  if (folds.empty()) {
    fail(ErrorCode::bad_data,
         "{} has no folds of its own. The split 'given' takes a folder with u1.base and u1.test, "
         "or with two files named alike but for 'train' and 'test'. Use another split, or ⟦test⟧.",
         folder.string());
  }
  const auto read = [=](std::size_t number, const Context& context) {
    return read_fold(folds[number], options, context);
  };
  return {folds.size(), read, spec};
}

}  // namespace

std::optional<SplitRecord> SplitRecord::read(const fs::path& folder) {
  const std::string line = first_line(locate(folder, file));
  if (spec_name(line) != record_name) return std::nullopt;
  try {
    return parse_record(Settings(line, record_parameters()));
  } catch (const Error& error) {
    fail(ErrorCode::bad_data, "{} is damaged: {}", (folder / file).string(),
         error.message().marked());
  }
}

std::string SplitRecord::text() const {
  std::string line = fmt::format("{}:folds={},histories={},items={}", record_name, folds,
                                 has_histories, has_items);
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
  std::vector<std::string> names{std::string(file)};
  if (has_items) names.emplace_back(items_file);
  for (std::size_t fold = 0; fold < folds; ++fold) {
    names.insert(names.end(), {part_file("train", fold), part_file("test", fold)});
    if (has_histories) names.push_back(part_file("histories", fold));
  }
  return names;
}

Fold given_fold(const fs::path& train, const fs::path& test, const ReadOptions& options,
                const Context& context) {
  const fs::path folder = train.parent_path();
  const std::optional<SplitRecord> record = SplitRecord::read(folder);
  std::error_code ignored;
  for (std::size_t number = 0; record && number < record->folds; ++number) {
    if (train.filename() == record->part_file("train", number) &&
        fs::equivalent(test, folder / record->part_file("test", number), ignored)) {
      return read_written_fold(folder, *record, number, options, context);
    }
  }
  return read_fold(train, test, options, context);
}

Split given_split(const fs::path& folder, std::string_view spec, const ReadOptions& options) {
  const Settings settings(spec, split_kind(spec).parameters);
  if (settings.name() != "given") {
    fail(ErrorCode::invalid_argument, "given_split takes the split 'given', not '{}'", spec);
  }
  Split all = all_folds(folder, options, settings.spec());
  if (settings.text("fold") == "all") return all;
  const std::size_t chosen = settings.integer("fold");
  if (chosen > all.size()) {
    fail(ErrorCode::bad_data, "{} has no fold {}; its last is {}", folder.string(), chosen,
         all.size());
  }
  const auto read = [=](std::size_t /*only*/, const Context& context) {
    return all.fold(chosen - 1, context);
  };
  return {1, read, all.spec()};
}

}  // namespace sparserec
