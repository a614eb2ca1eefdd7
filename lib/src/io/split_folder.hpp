// The folder that write_split fills and given_split reads.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sparserec/ratings.hpp"

namespace sparserec {

inline constexpr std::size_t max_folds = 100;

/// Which files belong to a written split, and what their values mean. It is kept as one SPEC.
struct SplitRecord {
  static constexpr std::string_view file = "split.txt";
  static constexpr std::string_view items_file = "items.csv";

  std::size_t folds = 1;
  bool has_histories = false;
  bool has_items = false;
  ValueOptions values;

  /// Nothing if the folder, or the archive of one, has no file of ours under that name.
  static std::optional<SplitRecord> read(const std::filesystem::path& folder);
  std::string text() const;

  /// "train.csv", or "train3.csv" for the fold numbered 2 among several.
  std::string part_file(std::string_view part, std::size_t fold) const;
  /// Its own among them.
  std::vector<std::string> files() const;
};

}  // namespace sparserec
