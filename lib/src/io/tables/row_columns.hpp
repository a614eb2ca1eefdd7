// Which column has which role.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/tables/column_names.hpp"
#include "io/tables/profile.hpp"
#include "sparserec/read.hpp"

namespace sparserec {

/// Which field of a row holds what.
struct RowColumns {
  std::optional<std::size_t> user;
  std::optional<std::size_t> item;
  std::optional<std::size_t> value;
  std::optional<std::size_t> time;
  std::optional<std::size_t> event;
  std::optional<std::size_t> clock;  ///< The time of day, where `time` has only the date.
  bool is_count = false;             ///< The value's name calls it a count.
  std::size_t width = 0;
  std::vector<std::size_t> as_is;  ///< The fields whose roles are not to be doubted.
  std::string terms;               ///< "role=column,...", enough to choose the same again.

  Role value_role() const { return is_count ? Role::count : Role::rating; }
  bool is_used(std::size_t field) const {
    return user == field || item == field || value == field || time == field || event == field ||
           clock == field;
  }
  /// "user=1,item=2,rating=-,time=3"
  std::string in_full() const;
  /// For a message: the option that changes this role, and keeps the others.
  std::string with(Role role, std::string_view column) const;
  std::vector<FieldUse> uses(FieldUse of_time) const;
};

/// From `options.columns`, or else from the header, or else by position. The user and the item are
/// always found.
RowColumns choose_columns(const ProfiledSample& sample, const ReadOptions& options);

/// Whether the field holds dates, or numbers too large to be anything but times.
bool holds_times(const ProfiledSample& sample, std::size_t field);

/// "user = userId, item = movieId, rating = column 3; not used: comment"
std::string describe(const RowColumns& columns, const ProfiledSample& sample);

}  // namespace sparserec
