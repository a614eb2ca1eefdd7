// What people call their columns.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "io/tables/table.hpp"

namespace sparserec {

enum class Role { user, item, rating, count, time, event };

std::string_view name_of(Role role);

struct NamedRole {
  Role role;
  /// Between names of one role the surest wins: "movieId" over "movie", and that over "title".
  int certainty;
};

/// In lower case, and with only its letters and digits: "User-ID" becomes "userid".
std::string plain_column_name(std::string_view name);

std::optional<NamedRole> role_of(std::string_view name);
inline bool names_role(std::string_view name, Role role) {
  const std::optional<NamedRole> named = role_of(name);
  return named && named->role == role;
}

/// The fields whose names tell the role most surely, of those that `is_free`.
std::vector<std::size_t> find_role(const Record& header, Role role,
                                   FunctionRef<bool(std::size_t)> is_free);
/// The first such field of all.
std::optional<std::size_t> find_role(const Record& header, Role role);

/// Titles and remarks above a header take at most this many rows.
inline constexpr std::size_t most_title_rows = 30;

/// The field that has this name, or else this number, counting from 1.
std::optional<std::size_t> find_column(const Record* header, std::string_view name_or_number);

/// Whether the first row holds names: it has no number, and either it has a name that no id would
/// have, or a word of it stands above numbers.
bool is_header(Sample sample);

/// Throws if a row above the header, at `place`, is too full to be a title.
void refuse_rows_above(Sample sample, std::size_t place);

/// "view", "add_to_cart" and the like.
bool is_event_word(std::string_view text);

/// "UnitPrice", "year": its numbers say nothing of the user's liking.
bool names_other_number(std::string_view name);

/// "Total", "Grand total", "Average" and the like.
bool is_totals_label(std::string_view text);

/// How many of the first rows are comments: they start with # or %, and then with no id.
std::size_t leading_comments(Sample sample);

}  // namespace sparserec
