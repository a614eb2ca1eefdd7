// Which files of a folder or an archive hold what.
#pragma once

#include <filesystem>
#include <vector>

#include "io/sources/input.hpp"
#include "sparserec/readers.hpp"

namespace sparserec {

struct DataFiles {
  std::vector<Location> ratings;  ///< One file, or the parts of a split, training first.
  std::vector<Location> metadata;
  Readers readers;  ///< Of the folder that was named.
};

/// What to read for a path, which may be a plain file. Throws if no file is the evident one.
DataFiles find_data_files(const std::filesystem::path& path);

/// The folds that a folder comes with: u1 to u5, or a pair of training and test files. Each has
/// two files of ratings. None if the path has no folds, or is a plain file.
std::vector<DataFiles> find_folds(const std::filesystem::path& path);

/// The encoding that a file is known to have; empty for UTF-8.
std::string known_encoding(const Location& file);

}  // namespace sparserec
