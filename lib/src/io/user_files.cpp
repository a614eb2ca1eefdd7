// Lists of users.
#include <algorithm>

#include "base/fail.hpp"
#include "data/id_table.hpp"
#include "data/lookalikes.hpp"
#include "io/open_table.hpp"
#include "io/tables/column_names.hpp"
#include "sparserec/requests.hpp"

namespace sparserec {
namespace {

/// Nothing if the row is no header.
std::optional<std::size_t> user_column(const Record& row, const Ids& users) {
  if (users.find(row[0])) return std::nullopt;
  if (row.width() == 1 && plain_column_name(row[0]) == "id") return 0;
  return find_role(row, Role::user);
}

}  // namespace

void check_user_spelling(const Model& model, std::string_view user) {
  refuse_lookalike(model.users(), user, "user");
}

std::vector<std::string> read_users(const std::filesystem::path& path, const Model& model,
                                    const std::string& encoding, const Context& context) {
  const Ids& known = model.users();
  const std::unique_ptr<Table> table =
      open_table(Location(path), {.encoding = encoding, .spaces_may_separate = false}, {}, context);
  if (table->sample().empty()) return {};
  const Record& top = table->sample().front();
  const std::optional<std::size_t> column = user_column(top, known);
  const bool is_one_line = !column && table->sample().size() == 1;
  if (!column && (table->has_names().value_or(false) || (!is_one_line && top.width() > 1)))
    top.fail("no column is named as the user. Name one 'user', or give one id on each line");
  table->drop_rows(column ? 1 : 0);

  IdTable met;
  std::vector<std::string> users;
  const auto add = [&](std::string_view id) {
    if (const std::optional<Index> index = find_as_written(known, id)) id = known[*index];
    if (id.empty() || met.insert(id) < users.size()) return;
    check_user_spelling(model, id);
    users.emplace_back(id);
  };
  table->for_each([&](const Record& row) {
    if (is_one_line) {
      std::ranges::for_each(row.fields, add);
    } else {
      add(row[column.value_or(0)]);
    }
  });
  return users;
}

}  // namespace sparserec
