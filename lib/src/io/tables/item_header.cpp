#include "io/tables/item_header.hpp"

#include <algorithm>

#include "io/tables/column_names.hpp"
#include "io/tables/fields.hpp"

namespace sparserec {
namespace {

std::optional<NamedRole> column_role(std::string_view name) {
  const std::string plain = plain_column_name(name);
  if (plain == "name") return NamedRole{Role::item, -2};
  if (plain == "id") return NamedRole{Role::item, -3};  // It may only number the rows.
  return role_of(name);
}

std::optional<std::size_t> surest_column(const Record& header, Role role) {
  std::optional<std::size_t> best;
  int certainty = 0;
  for (std::size_t field = 0; field < header.width(); ++field) {
    const std::optional<NamedRole> named = column_role(header[field]);
    if (!named || named->role != role || (best && named->certainty <= certainty)) continue;
    best = field;
    certainty = named->certainty;
  }
  return best;
}

}  // namespace

std::optional<ItemHeader> ItemHeader::parse(const Record& row, Separator separator) {
  const std::optional<std::size_t> item = surest_column(row, Role::item);
  if (!item || std::ranges::any_of(row.fields, is_number)) return std::nullopt;
  ItemHeader columns{separator, row.width(), *item, surest_column(row, Role::rating),
                     surest_column(row, Role::user)};
  if (!columns.rating) columns.rating = surest_column(row, Role::count);
  for (std::size_t field = 0; field < row.width(); ++field) {
    const std::string plain = plain_column_name(row[field]);
    if (plain == "year") {
      columns.year = field;
    } else if (!column_role(row[field]) && !plain.empty() && !plain.ends_with("id")) {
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

}  // namespace sparserec
