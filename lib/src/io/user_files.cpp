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
std::optional<std::size_t> user_column(const Record& row) {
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
  const Sample sample = table->sample();
  if (sample.empty()) return {};
  // Titles may stand above a header, but no user may.
  std::optional<std::size_t> column;
  std::size_t rows_above = 0;
  while (!column && rows_above < std::min(sample.size(), most_title_rows) &&
         !known.find(sample[rows_above][0]))
    column = user_column(sample[rows_above++]);
  const bool is_one_line = !column && sample.size() == 1;
  if (column) table->drop_rows(rows_above);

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
    } else if (!column && (row.is_typed || row.width() > 1)) {
      row.fail("no column is named as the user. Name one 'user', or give one id on each line");
    } else {
      add(row[column.value_or(0)]);
    }
  });
  const auto is_unknown = [&](const std::string& user) { return !known.find(user); };
  if (const std::size_t unknown = std::ranges::count_if(users, is_unknown); unknown > 0) {
    context.notify(fmt::format("users in {} whom the model does not know: {}, such as {}",
                               table->name(), unknown,
                               excerpt(*std::ranges::find_if(users, is_unknown))));
  }
  return users;
}

}  // namespace sparserec
