// Roles, set against what their columns hold.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/tables/row_columns.hpp"

namespace sparserec {

struct Contradiction {
  Message doubt;
  /// It stands only if no id of this role comes twice in the whole table.
  std::optional<Role> if_unique;
};

/// Throws for one that would not even let the rows be read.
std::vector<Contradiction> find_contradictions(const RowColumns& columns,
                                               const ProfiledSample& sample);

/// For a message: the option that gives the columns the roles that suit what they hold.
std::string likely_columns(const ProfiledSample& sample);

/// Names a column of dates that is not read, where no time is. Empty if there is none.
Message likely_time(const RowColumns& columns, const ProfiledSample& sample);

}  // namespace sparserec
