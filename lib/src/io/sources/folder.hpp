// Which files of a folder or an archive hold what.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "io/sources/parts.hpp"
#include "sparserec/readers.hpp"

namespace sparserec {

struct DataFiles {
  std::vector<TableSource> ratings;  ///< One table, or those of a split, training first.
  std::vector<TableSource> metadata;
  Readers readers;                       ///< Of the folder that was named.
  std::vector<std::string> passed_over;  ///< What else it holds that may be data.
};

/// What to read for a path, which may be a plain file. Throws if no file is the evident one.
DataFiles find_data_files(const std::filesystem::path& path);

/// The same for several paths, whose files become the parts of one table.
DataFiles find_data_files(std::span<const std::filesystem::path> paths);

/// The table of items that a file is, or that a folder holds in parts.
TableSource find_item_table(const std::filesystem::path& path);

/// The folds that a folder comes with: u1 to u5, or a pair of training and test files. Each has
/// two files of ratings. None if the path has no folds, or is a plain file.
std::vector<DataFiles> find_folds(const std::filesystem::path& path);

/// Latin-1 for a MovieLens file that is not UTF-8; otherwise empty, for UTF-8.
std::string known_encoding(const Location& file, const Context& context);

}  // namespace sparserec
