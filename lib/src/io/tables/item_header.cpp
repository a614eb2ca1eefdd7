#include "io/tables/item_header.hpp"

#include <algorithm>

#include "base/loops.hpp"
#include "io/tables/column_names.hpp"
#include "io/tables/fields.hpp"

namespace sparserec {

std::optional<ItemHeader> ItemHeader::parse(const Record& row, Separator separator) {
  std::optional<std::size_t> item = find_role(row, Role::item);
  if (!item) item = find_column(&row, "name");
  if (!item) item = find_column(&row, "id");  // Last, since it may only number the rows.
  if (!item || std::ranges::any_of(row.fields, is_number)) return std::nullopt;
  ItemHeader columns{separator,
                     row.width(),
                     *item,
                     find_role(row, Role::rating),
                     find_role(row, Role::user),
                     find_role(row, Role::time),
                     find_role(row, Role::event)};
  if (!columns.rating) columns.rating = find_role(row, Role::count);
  for (std::size_t field = 0; field < row.width(); ++field) {
    const std::string plain = plain_column_name(row[field]);
    if (plain == "year") {
      columns.year = field;
    } else if (!role_of(row[field]) && plain != "name" && !plain.empty() &&
               !plain.ends_with("id")) {
      columns.unexplained.push_back(field);
    }
  }
  // "Game, The" and "Show Boat" are titles.
  const std::string name = plain_column_name(row[*item]);
  const bool is_sure = name == "title" || name == "item" || name.ends_with("id");
  const bool is_alone = columns.unexplained.size() + 1 == row.width() && row.width() > 1;
  if (separator == Separator::spaces ? !columns.unexplained.empty() : is_alone && !is_sure) {
    return std::nullopt;
  }
  return columns;
}

Record with_roles(Record names, const ColumnRoles& roles) {
  const auto is_taken = [&](std::string_view name) {
    return std::ranges::any_of(roles, [&](const auto& entry) {
      const std::optional<NamedRole> taken = role_of(entry.second);
      return taken && names_role(name, taken->role) &&
             std::ranges::count(names.fields, entry.first) > 0;
    });
  };
  names.fields = mapped(names.fields, [&](std::string_view name) -> std::string_view {
    if (const auto found = roles.find(name); found != roles.end()) return found->second;
    return is_taken(name) ? "" : name;
  });
  return names;
}

}  // namespace sparserec
