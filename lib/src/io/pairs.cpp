#include <array>
#include <utility>

#include "base/fail.hpp"
#include "base/memory.hpp"
#include "data/lookalikes.hpp"
#include "io/log_files.hpp"
#include "io/sources/folder.hpp"
#include "io/tables/layouts.hpp"
#include "io/tables/time_column.hpp"
#include "sparserec/requests.hpp"

namespace sparserec {
namespace {

/// Most models have no use for the times, so a column that settles no format is only left out.
DateReader times_of_pairs(const Parsing& parsing, const ProfiledSample& sample,
                          RowColumns& columns) {
  try {
    if (columns.time) return settle_time_format(parsing, sample, *columns.time);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::bad_data) throw;
    parsing.context.notify("pairs taken without their times. " + error.message().marked());
    columns.time.reset();
  }
  return DateReader();
}

/// The options, or if they name no columns, with those of `roles` that the header has.
ReadOptions with_known_columns(ReadOptions options, const Record* header,
                               const ColumnRoles& roles) {
  if (header == nullptr || !options.columns.empty()) return options;
  for (std::size_t field = 0; field < header->width(); ++field) {
    const auto found = roles.find((*header)[field]);
    if (found == roles.end()) continue;
    options.columns +=
        fmt::format("{}{}={}", options.columns.empty() ? "" : ",", found->second, field + 1);
  }
  return options;
}

void add_rows(const Parsing& parsing, const ColumnRoles& roles, std::vector<Pair>& pairs) {
  Provenance unused;
  const Record* const header = parsing.take_header(Layout::rows, unused);
  const ProfiledSample sample(header, parsing.table.sample());
  if (sample.rows.empty()) return;
  if (sample.columns.size() < 2) sample.rows.front().fail("a row needs a user and an item");
  RowColumns columns = choose_columns(sample, with_known_columns(parsing.options, header, roles));
  columns.value = columns.event = std::nullopt;
  for (const auto& [doubt, if_unique] : find_contradictions(columns, sample)) {
    if (!if_unique) sample.top().fail(doubt.marked());
  }
  DateReader dates = times_of_pairs(parsing, sample, columns);
  parsing.table.select(columns.uses(use_of_times(dates)));
  const std::size_t ids_end = std::max(*columns.user, *columns.item) + 1;
  std::size_t unreadable_times = 0;
  parsing.table.for_each([&](const Record& row) {
    // A rating that is yet to be known may be left out, unless that would shift the ids.
    if (ids_end > 2 || row.width() > columns.width) require_width(row, columns.width, "");
    if (pairs.size() == pairs.capacity()) {
      require_memory(parsing.context, 3.0 * sizeof(Pair) * pairs.size(), "reading the pairs");
    }
    Pair& pair = pairs.emplace_back(Pair{std::string(row.id(*columns.user, "user")),
                                         std::string(row.id(*columns.item, "item"))});
    if (!columns.time || (row[*columns.time].empty() && !row.has_number(*columns.time))) return;
    pair.time = read_time(row, columns, dates);
    unreadable_times += pair.time ? 0 : 1;
  });
  if (unreadable_times > 0) {
    parsing.context.notify(fmt::format(
        "pairs taken without their time, which is in no known form: {}. Give its ⟦time_format⟧",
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

std::vector<Pair> pairs_in(std::span<const TableSource> sources, const ColumnRoles& roles,
                           const ReadOptions& options, const Context& context) {
  ReadOptions of_ids = options;
  of_ids.values = {.feedback = Feedback::implicit};  // So that no column need be the rating.
  std::vector<Pair> pairs;
  for (const TableSource& source : sources) {
    LogBuilder builder(context);
    parse_source(source, builder, nullptr, of_ids, context, [&](const Parsing& parsing) {
      if (parsing.table.sample().empty()) return Parsed();
      const Layout layout = roles.empty() ? find_layout(parsing.table, options)
                                          : options.layout.value_or(Layout::rows);
      layout == Layout::rows ? add_rows(parsing, roles, pairs) : add_entries(parsing, pairs);
      return Parsed();
    });
  }
  if (!pairs.empty()) {
    const auto& [user, item, time] = pairs.front();
    context.notify(Message::routine(
        "first row: " +
        FirstEvent{.user = user, .item = item, .time = time}.describe(ValueKind::none)));
  }
  return pairs;
}

}  // namespace

std::vector<Pair> read_pairs(const std::filesystem::path& path, const ReadOptions& options,
                             const Context& context) {
  return pairs_in(find_data_files(path).ratings, {}, options, context);
}

std::vector<Pair> read_pairs(const TableInput& input, const Model& model, const ColumnRoles& roles,
                             const ReadOptions& options, const Context& context) {
  if (input.stream == nullptr)
    return pairs_in(find_data_files(input.paths).ratings, roles, options, context);
  std::vector<Pair> pairs =
      pairs_in(std::array{TableSource(*input.stream)}, roles, options, context);
  for (Pair& pair : pairs) {
    pair.user = spelt_like(model.users(), pair.user);
    pair.item = spelt_like(model.items(), pair.item);
  }
  return pairs;
}

}  // namespace sparserec
