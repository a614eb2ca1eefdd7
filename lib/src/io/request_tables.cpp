// Histories and lists of items from tables of Arrow.
#include <algorithm>

#include "base/fail.hpp"
#include "data/lookalikes.hpp"
#include "io/open_table.hpp"
#include "io/request_entries.hpp"
#include "io/tables/column_names.hpp"

namespace sparserec {
namespace {

RequestEntries entries_of(const TableInput& input, const Model& model, RequestEntries::Kind kind,
                          const ColumnRoles& roles, const Context& context) {
  if (input.stream == nullptr) {
    if (input.paths.size() != 1)
      fail(ErrorCode::invalid_argument, "give one file; got {}", input.paths.size());
    return read_item_file(input.paths.front(), model, kind, {}, roles, context);
  }
  const std::unique_ptr<Table> table = open_table(TableSource(*input.stream), {}, {}, context);
  const Record& given_names = table->sample().front();
  Record names = with_roles(given_names, roles);
  if (names.fields.size() == 1) names.fields = {names_role(names[0], Role::user) ? "" : "item"};
  std::optional<ItemHeader> header = ItemHeader::parse(names, Separator::none);
  if (!header) {
    fail(ErrorCode::bad_data, "no column of {} is named as the item: it has {}. Name one 'item'",
         table->name(), list_fields(given_names));
  }
  header->width = names.fields.size();
  std::vector<FieldUse> uses(header->width, FieldUse::text);
  uses[header->item] = FieldUse::id;
  if (header->user) uses[*header->user] = FieldUse::id;
  table->drop_rows(1);
  table->select(uses);

  RequestEntries entries(model.fitted(), kind, table->name(), context);
  const std::string item_column = plain_column_name(given_names[header->item]);
  if (item_column != "title" && item_column != "name") entries.take_only_ids();
  entries.start_table(*header);
  Record row;
  table->for_each([&](const Record& given) {
    row = given;
    const std::string item = spelt_like(model.items(), row[header->item]);
    const std::string user = header->user ? spelt_like(model.users(), row[*header->user]) : "";
    row.fields[header->item] = item;
    if (header->user) row.fields[*header->user] = user;
    entries.add_row(*header, row);
  });
  return entries;
}

}  // namespace

HistoriesFile read_histories(const TableInput& input, const Model& model, const ColumnRoles& roles,
                             const Context& context) {
  return entries_of(input, model, RequestEntries::Kind::histories, roles, context).histories();
}

ItemsFile read_items(const TableInput& input, const Model& model, const ColumnRoles& roles,
                     const Context& context) {
  return entries_of(input, model, RequestEntries::Kind::list, roles, context).items();
}

}  // namespace sparserec
