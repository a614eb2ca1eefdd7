#include "io/sources/folder.hpp"

#include <algorithm>
#include <array>

#include "base/fail.hpp"
#include "base/strings.hpp"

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

}  // namespace

DataFiles find_data_files(const fs::path& path) {
  const std::optional<Files> files = files_in(path);
  if (!files) return {{path}};
  if (Files ratings = evident_ratings(*files); !ratings.empty()) {
    return {std::move(ratings), metadata_in(*files), Readers::of(path)};
  }
  if (files->empty()) fail(ErrorCode::bad_data, "the folder {} holds no files", path.string());
  if (!named(*files, "train1.csv").empty() && !named(*files, "split.txt").empty()) {
    fail(ErrorCode::bad_data, "{} holds several folds. Give ⟦split=given⟧, or name one file",
         path.string());
  }
  std::vector<std::string> names;
  for (std::size_t i = 0; i < std::min<std::size_t>(files->size(), 8); ++i) {
    names.push_back(fs::path((*files)[i].name()).filename().string());
  }
  fail(ErrorCode::bad_data, "{} holds several files ({}{}), and none is evidently the ratings. {}",
       path.string(), join(names, ", "), files->size() > names.size() ? " and more" : "",
       files->front().member ? "Unpack it, and name one" : "Name one");
}

std::vector<DataFiles> find_folds(const fs::path& path) {
  const Files files = files_in(path).value_or(Files());
  std::vector<DataFiles> folds;
  for (int fold = 1;; ++fold) {
    const Files train = named(files, fmt::format("u{}.base", fold));
    const Files test = named(files, fmt::format("u{}.test", fold));
    if (train.size() != 1 || test.size() != 1) break;
    folds.push_back({{train.front(), test.front()}, metadata_in(files), Readers::of(path)});
  }
  if (Files pair = train_and_test(files); folds.empty() && !pair.empty()) {
    folds.push_back({std::move(pair), metadata_in(files), Readers::of(path)});
  }
  return folds;
}

// MovieLens 1M and 10M both have a movies.dat. The later set, which has tags, is in UTF-8.
std::string known_encoding(const Location& file) {
  if (file.plain_name() == "u.item") return "latin1";
  if (file.plain_name() != "movies.dat") return "";
  const fs::path folder = file.member ? file.path : file.path.parent_path() / ".";
  return named(files_in(folder).value_or(Files()), "tags.dat").empty() ? "latin1" : "";
}

}  // namespace sparserec
