#include "io/tables/role_checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>

#include "base/strings.hpp"
#include "io/tables/column_choices.hpp"

namespace sparserec {
namespace {

using ColumnKind = Profile::Kind;

/// A few steps on a usual scale. A column that is mostly 0 is likelier a flag or a category.
bool may_hold_ratings(const Profile& profile) {
  return profile.kind == ColumnKind::number && profile.distinct >= 3 && profile.distinct <= 21 &&
         profile.low >= -1 && profile.high >= 4 && profile.high <= 10 &&
         2 * profile.zeros < profile.filled;
}

/// Whether the first column could be the rows' own ids, and leave enough for a user and an item.
bool may_start_with_row_ids(const ProfiledSample& sample) {
  const Profile& first = sample.columns.front();
  if (first.kind == ColumnKind::counter) return sample.columns.size() > 2;
  const auto ids = std::ranges::count(sample.columns, ColumnKind::id, &Profile::kind);
  return first.distinct == sample.rows.size() && !first.holds_times() && ids >= 3;
}

/// Roles from the profiles alone. Of two columns of ids, the first is taken for the user.
RowColumns roles_by_profile(const ProfiledSample& sample) {
  RowColumns columns{.width = sample.columns.size()};
  const std::size_t first = may_start_with_row_ids(sample) ? 1 : 0;
  const auto take = [&](std::optional<std::size_t>& role, const auto& suits) {
    for (std::size_t field = first; field < columns.width && !role; ++field) {
      if (!columns.is_used(field) && suits(sample.columns[field])) role = field;
    }
  };
  const auto is_any = [](const Profile& /*profile*/) { return true; };
  // Both ids come first, so that a narrow table has them.
  if (columns.width > first + 2) take(columns.time, std::mem_fn(&Profile::holds_times));
  if (columns.width > first + (columns.time ? 3 : 2))
    take(columns.event, std::mem_fn(&Profile::holds_events));
  take(columns.user, is_any);
  take(columns.item, [](const Profile& profile) {
    const bool is_quantity =
        profile.kind == ColumnKind::number && (profile.high <= 10 || profile.has_fractions);
    return !is_quantity && profile.kind != ColumnKind::clock;
  });
  take(columns.item, is_any);
  take(columns.value, may_hold_ratings);
  return columns;
}

std::string as_roles(const RowColumns& columns, const ProfiledSample& sample) {
  constexpr std::size_t widest_list = 12;
  if (sample.header != nullptr || columns.width > widest_list)
    return fmt::format("⟦columns={}⟧", columns.in_full());
  std::vector<std::string> roles(columns.width, "-");
  for (const auto& [field, role] : {std::pair{columns.user, Role::user},
                                    {columns.item, Role::item},
                                    {columns.value, Role::rating},
                                    {columns.time, Role::time},
                                    {columns.event, Role::event}}) {
    if (field) roles[*field] = name_of(role);
  }
  return fmt::format("⟦columns={}⟧", join(roles, ","));
}

/// Numbers that are no plain ratings may be counts, prices or places, which only the user knows.
std::string as_option(const RowColumns& columns, const ProfiledSample& sample) {
  std::string option = as_roles(columns, sample);
  for (std::size_t field = std::max(*columns.user, *columns.item);
       field < columns.width && !columns.value; ++field) {
    const Profile& profile = sample.columns[field];
    if (columns.is_used(field) || profile.numbers < profile.filled || profile.distinct < 2)
      continue;
    return option + " (with count or rating for a column that holds one)";
  }
  return option;
}

class RoleChecker {
 public:
  RoleChecker(const RowColumns& columns, const ProfiledSample& sample)
      : columns_(columns), sample_(sample) {}

  void check_id(Role role, std::size_t field) {
    const Profile& profile = sample_.columns[field];
    const bool is_by_position = sample_.header == nullptr;
    const bool are_dates =
        profile.kind == ColumnKind::date && (profile.numbers == 0 || !is_named(role, field));
    if (are_dates || (profile.may_be_epoch && is_stray_epoch(role, field))) {
      add(role, field, "holds dates");
    } else if (profile.kind == ColumnKind::counter && columns_.width > 2 &&
               !is_named(role, field)) {
      add(role, field, "counts the rows", role);
    } else if (is_by_position && field == 0 && may_start_with_row_ids(sample_)) {
      add(role, field, "is different in every row", role);
    } else if (is_by_position && role == Role::item && is_swapped_with_value(profile)) {
      add(role, field, "looks like ratings");
    }
  }

  void check_value(std::size_t field) {
    const Role role = columns_.value_role();
    const Profile& profile = sample_.columns[field];
    if (profile.kind == ColumnKind::date && profile.numbers == 0) {
      sample_.rows.front().fail(
          field, fmt::format("{} holds dates, and is taken as the {}. {}", sample_.name(field),
                             name_of(role), remedy(field)));
    }
    if (profile.holds_times() && (profile.kind == ColumnKind::date || !is_named(role, field))) {
      add(role, field, "holds dates");
    } else if (profile.kind == ColumnKind::counter && profile.high - profile.low < profile.filled &&
               !is_named(role, field)) {
      add(role, field, "counts the rows");
    }
  }

  std::vector<Contradiction> found() && { return std::move(found_); }

 private:
  bool is_named(Role role, std::size_t field) const {
    return sample_.header != nullptr && names_role((*sample_.header)[field], role);
  }

  /// Ids may be as large as times, so this takes a name that says so, or else no other time.
  bool is_stray_epoch(Role role, std::size_t field) const {
    if (is_named(Role::time, field)) return true;
    const bool has_time = columns_.time && sample_.columns[*columns_.time].holds_times();
    const bool has_id_for_value =
        columns_.value && sample_.columns[*columns_.value].kind != ColumnKind::number;
    return !is_named(role, field) && !has_time && has_id_for_value;
  }

  bool is_swapped_with_value(const Profile& item) const {
    if (!columns_.value || columns_.is_count || !may_hold_ratings(item)) return false;
    const Profile& value = sample_.columns[*columns_.value];
    return item.distinct >= 3 && item.high <= 10 && value.kind == ColumnKind::id &&
           value.high > 100;
  }

  std::string remedy(std::size_t field) const {
    const RowColumns likely = roles_by_profile(sample_);
    const auto role_at = [&](const RowColumns& of) {
      return std::array{of.user == field, of.item == field, of.value == field};
    };
    const bool has_named_ids =
        is_named(Role::user, *columns_.user) && is_named(Role::item, *columns_.item);
    if (has_named_ids || role_at(likely) == role_at(columns_))
      return "Name the right column with ⟦columns⟧";
    return fmt::format("Give {} if those are the columns' roles", as_option(likely, sample_));
  }

  void add(Role role, std::size_t field, std::string_view finding,
           std::optional<Role> if_unique = {}) {
    if (std::ranges::count(columns_.as_is, field) > 0) return;
    found_.push_back(
        {fmt::format("{} {}, and is taken as the {}. {}; or {} if it is the {} all the same",
                     sample_.name(field), finding, name_of(role), remedy(field),
                     columns_.with(role, fmt::format("{}{}", field + 1, as_is_suffix)),
                     name_of(role)),
         if_unique});
  }

  const RowColumns& columns_;
  const ProfiledSample& sample_;
  std::vector<Contradiction> found_;
};

}  // namespace

std::vector<Contradiction> find_contradictions(const RowColumns& columns,
                                               const ProfiledSample& sample) {
  RoleChecker checker(columns, sample);
  checker.check_id(Role::user, *columns.user);
  checker.check_id(Role::item, *columns.item);
  if (columns.value) checker.check_value(*columns.value);
  return std::move(checker).found();
}

std::string likely_columns(const ProfiledSample& sample) {
  return as_option(roles_by_profile(sample), sample);
}

Message likely_time(const RowColumns& columns, const ProfiledSample& sample) {
  for (std::size_t field = 0; field < columns.width && !columns.time; ++field) {
    const std::string_view name = sample.header != nullptr ? (*sample.header)[field] : "";
    if (sample.columns[field].kind == ColumnKind::empty && names_role(name, Role::time)) {
      return fmt::format(
          "{} is empty in the first rows, and is not read. To read the rows that have a "
          "time, give {} and ⟦missing=time=invalid⟧",
          sample.name(field), columns.with(Role::time, std::to_string(field + 1)));
    }
    if (columns.is_used(field) || !sample.columns[field].holds_times()) continue;
    if (sample.columns[field].kind != ColumnKind::date && names_other_number(name)) continue;
    const bool is_typable = as_typed(name) == name && name.find_first_of(",=") == npos &&
                            find_column(sample.header, name) == field;
    return fmt::format(
        "{} holds dates, and is likely the time. To read it, give {}", sample.name(field),
        columns.with(Role::time, is_typable ? std::string(name) : std::to_string(field + 1)));
  }
  return {};
}

}  // namespace sparserec
