#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sparserec/context.hpp"
#include "sparserec/ratings.hpp"

struct ArrowArrayStream;

#pragma GCC visibility push(default)
namespace sparserec {

enum class Layout {
  rows,           ///< A line is a user, an item, and perhaps a value and a time.
  sheet,          ///< A users × items table.
  lists,          ///< A line is a user and their items.
  matrix_market,  ///< Rows are users, and columns are items.
  baskets,        ///< A line is the items of one order, which stands for a user.
};

/// What is left unset is found from the file. Where the file is ambiguous, reading throws.
struct ReadOptions {
  std::optional<Layout> layout;
  /// A symbol, or "comma", "semicolon", "tab", "pipe" or "space".
  std::string separator;
  /// Rows: "user,item,rating,time" in the file's order, with "-" for a column to pass over; or
  /// "user=customer,item=3", by header name or by number. "count" and "event" are roles too.
  std::string columns;
  /// Whether the first line holds names.
  std::optional<bool> header;
  /// Sheets: whether the first column holds the users' ids.
  std::optional<bool> row_labels;
  /// Sheets: columns that are not items, each by its header name or by its number, from 1.
  std::vector<std::string> skipped_columns;
  /// Lines to pass over at the top of the file.
  std::size_t skipped_lines = 0;
  /// What stands for no value or no id: "99", "NA", or several between bars. A number from 0 up
  /// applies to ids only as "user=0" or "item=0". "not:NULL" says that NULL is a real id, and
  /// "time=invalid" leaves out the rows that have no readable time.
  std::optional<std::string> missing;
  /// A name that iconv knows. Empty for UTF-8, or for what a MovieLens file is known to use.
  std::string encoding;
  /// A table of item metadata, or a folder of its parts.
  std::filesystem::path items;
  /// Also takes into the catalogue the items that have metadata and no ratings.
  bool keep_unrated_items = false;
  ValueOptions values;
  /// As `keep_unrated_items`, but only if default_split would cut the data in time.
  bool keep_unrated_items_of_logs = false;
  /// The types of event to keep, with their weights: "view=1,purchase=10", or "all".
  std::string events;
  /// A pattern as for strptime, such as "%d/%m/%Y"; or the unit of a number: "seconds",
  /// "milliseconds", "microseconds", "nanoseconds", "days" or "spreadsheet".
  std::string time_format;
  /// In place of `items`. Reading takes it over, and releases it.
  ArrowArrayStream* item_stream = nullptr;
};

/// The role that a column's name tells, such as "user" for "CustomerID".
std::optional<std::string> column_role(std::string_view name);

/// Reads a file, a folder or, for "-", standard input. It may be compressed, or an archive.
Ratings read_ratings(const std::filesystem::path& path, const ReadOptions& options = {},
                     const Context& context = {});

/// Reads several as the parts of one table, in this order. Their headers must agree.
Ratings read_ratings(std::span<const std::filesystem::path> paths, const ReadOptions& options = {},
                     const Context& context = {});

/// Reads a table through the Arrow C stream interface, as it would a file. It takes the stream
/// over, and releases it.
Ratings read_ratings(ArrowArrayStream& stream, const ReadOptions& options = {},
                     const Context& context = {});

/// The same ratings with the metadata that `options.items` or `options.item_stream` holds.
Ratings describe_items(const Ratings& ratings, const ReadOptions& options,
                       const Context& context = {});

/// Puts both files under the union of their ids, and the training file's layout and interpretation.
/// A pair that is in both is a repeat: see Fold::with_repeats.
Fold read_fold(const std::filesystem::path& train, const std::filesystem::path& test,
               const ReadOptions& options = {}, const Context& context = {});
Fold read_fold(std::span<const std::filesystem::path> train, const std::filesystem::path& test,
               const ReadOptions& options = {}, const Context& context = {});

/// Files, or else a stream.
struct TableInput {
  std::vector<std::filesystem::path> paths;
  ArrowArrayStream* stream = nullptr;
};
Fold read_fold(const TableInput& train, const TableInput& test, const ReadOptions& options = {},
               const Context& context = {});

}  // namespace sparserec
#pragma GCC visibility pop
