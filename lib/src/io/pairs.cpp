#include <fmt/format.h>

#include <utility>

#include "base/memory.hpp"
#include "data/time.hpp"
#include "io/sources/folder.hpp"
#include "io/tables/layouts.hpp"
#include "sparserec/requests.hpp"

namespace sparserec {
namespace {

void add_rows(const Parsing& parsing, std::vector<Pair>& pairs) {
  Provenance unused;
  const Record* const header = take_header(parsing, unused);
  const Sample rows = parsing.table.sample();
  if (rows.empty()) return;
  if (common_width(rows).width < 2) rows.front().fail("a row needs a user and an item");
  const RowColumns columns = choose_columns(header, rows, parsing.options);
  const std::size_t ids_end = std::max(*columns.user, *columns.item) + 1;
  std::size_t unreadable_times = 0;
  parsing.table.for_each([&](const Record& row) {
    // A rating that is yet to be known may be left out, unless that would shift the ids.
    if (ids_end > 2 || row.width() > columns.width) require_width(row, columns.width, "");
    if (pairs.size() == pairs.capacity()) {
      require_memory(parsing.context, 3.0 * sizeof(Pair) * pairs.size(), "reading the pairs");
    }
    const std::string_view time = columns.time ? row[*columns.time] : "";
    pairs.push_back({std::string(row.id(*columns.user, "user")),
                     std::string(row.id(*columns.item, "item")), parse_time(time)});
    unreadable_times += !time.empty() && !pairs.back().time;
  });
  if (unreadable_times > 0) {
    parsing.context.notify(
        fmt::format("pairs taken without their time, which is not epoch seconds or a date such as "
                    "2024-01-31: {}",
                    unreadable_times));
  }
}

void add_entries(const Parsing& parsing, std::vector<Pair>& pairs) {
  parse_table(parsing);
  const Ratings ratings =
      make_ratings(std::move(parsing.builder).finish(Feedback::implicit), {}, parsing.context);
  require_memory(parsing.context, 2.0 * sizeof(Pair) * ratings.size(), "reading the pairs");
  for (Index user = 0; user < ratings.users().size(); ++user) {
    for (const Index item : ratings.matrix().row(user).indices) {
      pairs.push_back({std::string(ratings.users()[user]), std::string(ratings.items()[item])});
    }
  }
}

}  // namespace

std::vector<Pair> read_pairs(const std::filesystem::path& path, const ReadOptions& options,
                             const Context& context) {
  ReadOptions of_ids = options;
  of_ids.values = {.feedback = Feedback::implicit};  // So that no column need be the rating.
  std::vector<Pair> pairs;
  for (const Location& file : find_data_files(path).ratings) {
    TableReader table(file, table_options(options), context);
    if (table.sample().empty()) continue;
    LogBuilder builder(context);
    const Parsing parsing{table, builder, of_ids, context};
    const Layout layout = find_layout(table, options);
    layout == Layout::rows ? add_rows(parsing, pairs) : add_entries(parsing, pairs);
  }
  return pairs;
}

}  // namespace sparserec
