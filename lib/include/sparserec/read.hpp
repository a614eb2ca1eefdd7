#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "sparserec/context.hpp"
#include "sparserec/ratings.hpp"

#pragma GCC visibility push(default)
namespace sparserec {

enum class Layout {
  rows,           ///< A line is a user, an item, and perhaps a value and a time.
  sheet,          ///< A users × items table.
  lists,          ///< A line is a user and their items.
  matrix_market,  ///< Rows are users, and columns are items.
};

/// What is left unset is found from the file. Where the file is ambiguous, reading throws.
struct ReadOptions {
  std::optional<Layout> layout;
  /// A symbol, or "comma", "semicolon", "tab", "pipe" or "space".
  std::string separator;
  /// Rows: "user,item,rating,time" in the file's order, with "-" for a column to pass over; or
  /// "user=customer,item=3", by header name or by number.
  std::string columns;
  /// Whether the first line holds names.
  std::optional<bool> header;
  /// Sheets: whether the first column holds the users' ids.
  std::optional<bool> row_labels;
  /// Sheets: columns that are not items, each by its header name or by its number, from 1.
  std::vector<std::string> skipped_columns;
  /// Lines to pass over at the top of the file.
  std::size_t skipped_lines = 0;
  /// A number or a word that stands for no interaction: "99", "NA".
  std::optional<std::string> missing;
  /// A name that iconv knows. Empty for UTF-8, or for what a MovieLens file is known to use.
  std::string encoding;
  /// A table of item metadata.
  std::filesystem::path items;
  /// Also takes into the catalogue the items that have metadata and no ratings.
  bool keep_unrated_items = false;
  ValueOptions values;
};

/// Reads a file, a folder or, for "-", standard input. It may be compressed, or an archive.
Ratings read_ratings(const std::filesystem::path& path, const ReadOptions& options = {},
                     const Context& context = {});

/// Puts both files under the union of their ids, and the training file's layout and interpretation.
/// A pair that is in both is a repeat: see Fold::with_repeats.
Fold read_fold(const std::filesystem::path& train, const std::filesystem::path& test,
               const ReadOptions& options = {}, const Context& context = {});

}  // namespace sparserec
#pragma GCC visibility pop
