#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "io/tables/records.hpp"
#include "sparserec/ratings.hpp"

namespace sparserec {

/// What the header of a history, or of a list of items, says of its table.
struct ItemHeader {
  /// Nothing if the row is no such header.
  static std::optional<ItemHeader> parse(const Record& row, Separator separator);

  Separator separator = Separator::none;
  std::size_t width = 0;
  std::size_t item = 0;
  std::optional<std::size_t> rating;
  std::optional<std::size_t> user;
  std::optional<std::size_t> time;
  std::optional<std::size_t> event;
  std::optional<std::size_t> year;
  std::vector<std::size_t> unexplained;
};

/// The names, with roles in place of those that have one. No other column keeps such a role.
Record with_roles(Record names, const ColumnRoles& roles);

}  // namespace sparserec
