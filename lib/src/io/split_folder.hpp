// The folder that write_split fills and given_split reads.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/sources/input.hpp"
#include "sparserec/ratings.hpp"

namespace sparserec {

/// Which files belong to a written split, and what their values mean. It is kept as one SPEC.
struct SplitRecord {
  static constexpr std::string_view file = "split.txt";
  static constexpr std::string_view items_file = "items.csv";

  std::size_t folds = 1;
  bool has_histories = false;
  bool has_items = false;
  std::string cut_in_time;
  ValueOptions values;

  std::string text() const;

  /// "train.csv", or "train3.csv" for the fold numbered 2 among several.
  std::string part_file(std::string_view part, std::size_t fold) const;
  /// Apart from its own.
  std::vector<std::string> files() const;
};

/// A folder that write_split filled, or the archive of one.
class SplitFolder {
 public:
  /// Nothing if it has no record of ours.
  static std::optional<SplitFolder> open(const std::filesystem::path& path);

  const SplitRecord& record() const { return record_; }
  /// If there is no such file, a path that does not open.
  Location locate(std::string_view name) const;

 private:
  std::filesystem::path path_;
  std::vector<Location> members_;  // Of an archive.
  SplitRecord record_;
};

}  // namespace sparserec
