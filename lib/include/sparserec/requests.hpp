// What people write down to ask a model: pairs, histories, lists of items, and titles.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "sparserec/model.hpp"
#include "sparserec/read.hpp"

#pragma GCC visibility push(default)
namespace sparserec {

/// Any file that read_ratings takes; values are passed over. Rows keep their order, their
/// repeats and their times. A time that cannot be read is left out, with a notice.
std::vector<Pair> read_pairs(const std::filesystem::path& path, const ReadOptions& options = {},
                             const Context& context = {});

struct HistoryFile {
  History history;
  /// A message for each line that names none of the items, the first few with near matches.
  std::vector<std::string> unknown;
};

struct HistoriesFile {
  /// In the order of their first rows. If no column names the user, it is one with an empty name.
  std::vector<UserEvents> users;
  std::vector<std::string> unknown;
};

struct ItemsFile {
  std::vector<std::string> items;  ///< Of all the rows.
  std::vector<std::string> unknown;
  /// If the rows name their users.
  std::optional<ItemsByUser> by_user;
};

/// On each line an id or a title, and perhaps a rating; or a table whose header names the item. An
/// ambiguous line, or a rating off the model's scale, throws ErrorCode::bad_data.
HistoryFile read_history(const std::filesystem::path& path, const Model& model,
                         const std::string& encoding = {}, const Context& context = {});

/// The same, where a table may hold the rows of many users.
HistoriesFile read_histories(const std::filesystem::path& path, const Model& model,
                             const std::string& encoding = {}, const Context& context = {});

/// Throws ErrorCode::bad_data if the id only misspells that of a known user, as "3.0" does "3".
void check_user_spelling(const Model& model, std::string_view user);

/// An id on each line, or a table whose header names the user. Each comes once, in the file's
/// order. Their spelling is checked.
std::vector<std::string> read_users(const std::filesystem::path& path, const Model& model,
                                    const std::string& encoding = {}, const Context& context = {});

/// As read_history, without ratings. A file of one line may hold several ids. It throws if it names
/// items and the model knows none of them, or if it misspells an id, as "3.0" does "3".
ItemsFile read_items(const std::filesystem::path& path, const Model& model,
                     const std::string& encoding = {}, const Context& context = {});

// The same from files, or from a table of Arrow, which is taken over and released. In a table, a
// whole number matches an id with or without ".0". `roles` are those of Provenance::column_roles,
// for names that do not tell them.
std::vector<Pair> read_pairs(const TableInput& input, const Model& model, const ColumnRoles& roles,
                             const ReadOptions& options = {}, const Context& context = {});
HistoriesFile read_histories(const TableInput& input, const Model& model, const ColumnRoles& roles,
                             const Context& context = {});
ItemsFile read_items(const TableInput& input, const Model& model, const ColumnRoles& roles,
                     const Context& context = {});

/// The id of the one item with this id or title. Throws ErrorCode::bad_data, with the candidates.
std::string find_item(const Ids& items, const Texts& titles, std::string_view name);

}  // namespace sparserec
#pragma GCC visibility pop
