// ReadOptions::columns, taken apart and put together.
#pragma once

#include <string>
#include <vector>

#include "io/tables/column_names.hpp"

namespace sparserec {

/// After a column, it has the role stand whatever the column seems to hold.
inline constexpr std::string_view as_is_suffix = ":as-is";

/// With no column, the role is left out.
struct Choice {
  Role role;
  std::string column;
  bool is_by_position = false;
  bool is_as_is = false;
};

/// "user=a,item=b"; or roles in the file's order; or the columns of user, item, value and time.
std::vector<Choice> parse_choices(const std::string& text);

/// A table has one value, which is a rating or a count.
inline bool share_a_column(Role a, Role b) {
  const auto is_value = [](Role role) { return role == Role::rating || role == Role::count; };
  return a == b || (is_value(a) && is_value(b));
}

/// For a message: the option that `terms` gives as "role=column,...", with this role set anew.
std::string amended_columns(std::string_view terms, Role role, std::string_view column);

}  // namespace sparserec
