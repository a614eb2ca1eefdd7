#include "io/sources/folder.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "base/fail.hpp"
#include "base/strings.hpp"
#include "io/sources/text_source.hpp"

namespace sparserec {
namespace {

namespace fs = std::filesystem;
using Files = std::vector<Location>;

/// The files of a well-known data set.
struct KnownNames {
  std::string_view ratings;
  std::array<std::string_view, 2> metadata;
};

constexpr std::array<KnownNames, 4> known_names{{
    {"u.data", {"u.item"}},
    {"ratings.dat", {"movies.dat", "tags.dat"}},
    {"ratings.csv", {"movies.csv", "tags.csv"}},
    {"user_artists.dat", {"artists.dat"}},
}};

Files named(const Files& files, std::string_view name) {
  Files found;
  for (const Location& file : files) {
    if (file.plain_name() == name) found.push_back(file);
  }
  return found;
}

bool mentions(const Location& file, std::initializer_list<std::string_view> words) {
  const std::string name = file.plain_name();
  return std::ranges::any_of(words, [&](auto word) { return name.find(word) != name.npos; });
}

/// A known set's tags are taken only beside its table of items.
Files metadata_in(const Files& files) {
  for (const KnownNames& names : known_names) {
    Files found = named(files, names.metadata[0]);
    if (found.size() != 1 || named(files, names.ratings).size() != 1) continue;
    const Files tags = named(files, names.metadata[1]);
    if (tags.size() == 1) found.push_back(tags.front());
    return found;
  }
  return {};
}

/// The only two files whose names differ by "train" and "test".
Files train_and_test(const Files& files) {
  Files pairs;
  for (const Location& train : files) {
    std::string name = train.plain_name();
    const std::size_t word = name.rfind("train");
    if (word == std::string::npos) continue;
    for (const Location& test : named(files, name.replace(word, 5, "test"))) {
      pairs.insert(pairs.end(), {train, test});
    }
  }
  return pairs.size() == 2 ? pairs : Files();
}

/// A training and a test file, and the other parts of the same split.
Files with_other_parts(Files parts, const Files& files) {
  const std::string train = parts.front().plain_name();
  for (const char* const word : {"histories", "validation", "valid", "val", "dev"}) {
    const Files found = named(files, std::string(train).replace(train.rfind("train"), 5, word));
    parts.insert(parts.end(), found.begin(), found.end());
  }
  return parts;
}

Files evident_ratings(Files files) {
  if (files.size() == 1) return files;
  for (const KnownNames& names : known_names) {
    if (Files found = named(files, names.ratings); found.size() == 1) return found;
  }
  if (Files pair = train_and_test(files); !pair.empty()) return with_other_parts(pair, files);
  std::erase_if(files, [](const Location& file) {
    return mentions(file, {"readme", "license", "licence", ".md", ".pdf", ".htm", ".json"});
  });
  if (files.size() > 1) {
    std::erase_if(files, [](const Location& file) {
      return !mentions(file, {"rating", "interaction", ".inter"});
    });
  }
  return files.size() == 1 ? files : Files();
}

std::vector<TableSource> as_tables(const Files& files) { return {files.begin(), files.end()}; }

bool is_item_table(const Location& file) {
  const fs::path stem = fs::path(file.plain_name()).stem();
  return stem == "items" || stem == "products" || stem == "movies" || stem == "catalog" ||
         stem == "catalogue";
}

/// Those that may be parts of a table, at any depth: not what a job left in "_temporary", nor a
/// split that was written there.
Files data_files_below(const fs::path& path) {
  Files files = files_in(path, Depth::all).value_or(Files());
  std::set<fs::path> splits;
  for (const Location& file : named(files, "split.txt")) {
    splits.insert(fs::path(file.name()).parent_path());
  }
  std::erase_if(files, [&](const Location& file) {
    const fs::path folder = fs::path(file.name()).parent_path();
    for (const fs::path& step : folder.lexically_relative(path)) {
      if (step == "_delta_log" || step == "_change_data") {
        fail(ErrorCode::bad_data,
             "{} is a Delta table, whose files may hold rows that were since deleted. Save it as "
             "plain Parquet",
             path.string());
      }
      if (step.string().starts_with('_') && step.string().find('=') == npos) return true;
    }
    return is_beside_data(file) || splits.contains(folder);
  });
  return files;
}

bool may_be_one_table(const Files& files) {
  const auto extension = [](const Location& file) {
    const std::string last = fs::path(file.plain_name()).extension().string();
    return last.find_first_of("0123456789") == npos ? last : "";  // As in "events.log.1".
  };
  std::set<std::string> extensions;
  for (const Location& file : files) extensions.insert(extension(file));
  const auto any_mentions = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(files, [&](const Location& file) { return mentions(file, words); });
  };
  const bool are_folds = any_mentions({"train", ".base"}) && any_mentions({"test"});
  // Views and returns, or the days and their sum, may well have one header.
  const auto tells_apart = [&](std::string_view word) {
    const auto count =
        std::ranges::count_if(files, [&](const Location& file) { return mentions(file, {word}); });
    return count > 0 && count < std::ssize(files);
  };
  constexpr std::array kinds{"return", "refund", "impression", "view",
                             "click",  "cart",   "combined",   "merged"};
  const auto is_sum = [](const Location& file) {
    return fs::path(file.plain_name()).stem() == "all";
  };
  return extensions.size() - extensions.count("") <= 1 && !are_folds &&
         std::ranges::none_of(kinds, tells_apart) &&
         (files.size() == 1 || std::ranges::none_of(files, is_sum));
}

[[noreturn]] void fail_to_choose(const fs::path& path, const Files& files, std::string_view what) {
  if (files.empty())
    fail(ErrorCode::bad_data, "the folder {} holds no files of data", path.string());
  std::vector<std::string> names;
  for (std::size_t i = 0; i < std::min<std::size_t>(files.size(), 8); ++i) {
    names.push_back(fs::path(files[i].name()).lexically_relative(path).string());
  }
  fail(ErrorCode::bad_data, "{} holds several files ({}{}), and none is evidently the {}. {}",
       path.string(), join(names, ", "), files.size() > names.size() ? " and more" : "", what,
       files.front().member ? "Unpack it, and name those to read" : "Name those to read");
}

/// The files and folders beside those that are read.
std::vector<std::string> passed_over(const fs::path& path, const Files& top, const Files& read) {
  std::set<std::string> names;
  for (const Location& file : top) {
    if (std::ranges::count(read, file.name(), &Location::name) == 0)
      names.insert(fs::path(file.name()).lexically_relative(path).string());
  }
  std::error_code error;
  for (fs::directory_iterator entry(path, error); entry != fs::end(entry); entry.increment(error)) {
    const std::string name = entry->path().filename().string();
    if (entry->is_directory(error) && name.find_first_of("._") != 0) names.insert(name + '/');
  }
  return {names.begin(), names.end()};
}

TableSource one_table(const fs::path& path, const Files& files, std::string_view what) {
  if (files.empty() || !may_be_one_table(files)) fail_to_choose(path, files, what);
  return as_parts(path, files);
}

}  // namespace

DataFiles find_data_files(const fs::path& path) {
  std::optional<Files> top = files_in(path);
  if (!top) return {{Location(path)}};
  if (top->size() > 1 || is_directory(path)) std::erase_if(*top, is_beside_data);
  const Files evident = evident_ratings(*top);
  // The table of items never stands for the ratings.
  if (evident.size() > 1 || (evident.size() == 1 && !is_item_table(evident.front()))) {
    const Files metadata = metadata_in(*top);
    return {as_tables(evident), as_tables(metadata), Readers::of(path),
            metadata.empty() ? passed_over(path, *top, evident) : std::vector<std::string>()};
  }
  if (!named(*top, "train1.csv").empty() && !named(*top, "split.txt").empty()) {
    fail(ErrorCode::bad_data, "{} holds several folds. Give ⟦split=given⟧, or name one file",
         path.string());
  }
  Files files = data_files_below(path);
  Files items;
  if (files.size() > 1 && std::ranges::count_if(files, is_item_table) == 1) {
    items.push_back(*std::ranges::find_if(files, is_item_table));
    std::erase_if(files, is_item_table);
  }
  return {{one_table(path, files, "ratings")}, as_tables(items), Readers::of(path)};
}

DataFiles find_data_files(std::span<const fs::path> paths) {
  if (paths.empty()) fail(ErrorCode::invalid_argument, "no file was named");
  if (paths.size() == 1) return find_data_files(paths.front());
  DataFiles all{{{fmt::format("{} and {} more", paths.front().string(), paths.size() - 1), {}}}};
  std::set<fs::path> seen;
  for (const fs::path& path : paths) {
    const DataFiles some = find_data_files(path);
    if (all.metadata.empty()) all.metadata = some.metadata;
    all.readers.restrict_to(some.readers);
    all.passed_over.insert(all.passed_over.end(), some.passed_over.begin(), some.passed_over.end());
    for (const TableSource& table : some.ratings) {
      for (const Location& part : table.parts) {
        if (is_beside_data(part) && exists(part.path)) continue;  // As a pattern brings them in.
        std::error_code of_pipe;
        if (!seen.insert(weakly_canonical(absolute(fs::path(part.name())), of_pipe)).second &&
            !of_pipe)
          fail(ErrorCode::invalid_argument, "{} is named twice", part.name());
        all.ratings.front().parts.push_back(part);
      }
    }
  }
  if (seen.empty()) fail(ErrorCode::bad_data, "{} hold no data", all.ratings.front().name);
  return all;
}

TableSource find_item_table(const fs::path& path) {
  const std::optional<Files> files = files_in(path);
  if (!files || (files->size() == 1 && !is_directory(path))) return Location(path);
  return one_table(path, data_files_below(path), "table of items");
}

std::vector<DataFiles> find_folds(const fs::path& path) {
  const Files files = files_in(path).value_or(Files());
  std::vector<DataFiles> folds;
  for (int fold = 1;; ++fold) {
    const Files train = named(files, fmt::format("u{}.base", fold));
    const Files test = named(files, fmt::format("u{}.test", fold));
    if (train.size() != 1 || test.size() != 1) break;
    folds.push_back(
        {{train.front(), test.front()}, as_tables(metadata_in(files)), Readers::of(path)});
  }
  if (Files pair = train_and_test(files); folds.empty() && !pair.empty()) {
    folds.push_back({as_tables(pair), as_tables(metadata_in(files)), Readers::of(path)});
  }
  return folds;
}

// MovieLens 1M has its movies.dat in Latin-1. Later sets, and other people's copies, have UTF-8.
std::string known_encoding(const Location& file, const Context& context) {
  const bool is_movielens = file.plain_name() == "u.item" || file.plain_name() == "movies.dat";
  if (!is_movielens || !TableSource(file).can_be_read_again()) return "";
  TextSource text(file, "", context);
  try {
    while (const std::size_t size = text.peek(1 << 20).size()) text.advance(size);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::bad_data) throw;
    return "latin1";
  }
  return "";
}

}  // namespace sparserec
