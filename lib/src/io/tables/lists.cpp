// The layouts in which a line holds many items: lists, which start with a user, and baskets.
#include <algorithm>
#include <filesystem>
#include <mutex>
#include <set>

#include "base/fail.hpp"
#include "io/tables/fields.hpp"
#include "io/tables/parsing.hpp"

namespace sparserec {
namespace {

/// Returns the header, if there is one.
const Record* prepare_lines(const Parsing& parsing, Parsed& parsed) {
  const Record* const header = parsing.take_header(parsed.layout, parsed.provenance);
  if (header != nullptr && header->line == 0) {
    header->fail(
        "lists and baskets are read from separated text. In this format, give each event a row");
  }
  return header;
}

/// Returns whether the line had any.
bool add_items(const Record& row, std::size_t first, std::string_view user,
               const MissingMarks& missing, RawEntries& entries) {
  const std::size_t size_before = entries.values.size();
  for (std::size_t field = first; field < row.fields.size(); ++field) {
    const std::string_view item = row[field];
    if (item.empty() || missing.matches(item) || missing.is_no_id(Role::item, item)) continue;
    entries.add(user, row.id(field, "item"), 1);
  }
  return entries.values.size() > size_before;
}

/// The first words come again, and are mostly items of other lines too. Numbers do so by chance.
bool may_be_baskets(Sample rows) {
  std::set<std::string_view> firsts;
  std::set<std::string_view> items;
  for (const Record& row : rows) {
    firsts.insert(row[0]);
    items.insert(row.fields.begin() + 1, row.fields.end());
  }
  const auto is_item = [&](std::string_view first) {
    return !is_number(first) && items.contains(first);
  };
  return firsts.size() < rows.size() &&
         2 * static_cast<std::size_t>(std::ranges::count_if(firsts, is_item)) > firsts.size();
}

}  // namespace

Parsed parse_lists(const Parsing& parsing) {
  Parsed parsed{Layout::lists};
  const Record* const header = prepare_lines(parsing, parsed);
  if (may_be_baskets(parsing.table.sample())) {
    parsed.provenance.notes.emplace_back(
        "most of the users are items too. If a line is items alone, give ⟦layout=baskets⟧");
  }
  const MissingMarks missing(parsing.options.missing);
  std::mutex mutex;
  parsing.collect(Parsing::Order::any, parsed, [&](Piece& piece, RawEntries& entries) {
    while (const Record* row = piece.next()) {
      if (row->is_blank()) continue;
      const bool has_user = !(*row)[0].empty() && !missing.is_no_id(Role::user, (*row)[0]);
      if (has_user && add_items(*row, 1, row->id(0, "user"), missing, entries)) continue;
      const std::lock_guard lock(mutex);
      if (has_user) {
        parsing.builder.add_user((*row)[0]);
      } else {
        ++((*row)[0].empty() ? parsed.counts.guests : parsed.counts.missing);
      }
    }
  });
  parsed.provenance.format = fmt::format("lists of a user and their items, {}, with {} header",
                                         parsing.table.format(), header != nullptr ? "a" : "no");
  return parsed;
}

// A basket's id is its line, behind whatever tells its file from the first.
Parsed parse_baskets(const Parsing& parsing) {
  Parsed parsed{Layout::baskets};
  const Record* const header = prepare_lines(parsing, parsed);
  const Sample rows = parsing.table.sample();
  if (rows.size() > 1 &&
      std::ranges::all_of(rows, [](const Record& row) { return row.width() == 1; })) {
    rows.front().fail(
        "every basket has one item. Give the ⟦separator⟧, and remove any quotes around whole "
        "lines");
  }
  const auto starts_with_size = [](const Record& row) {
    return row[0] == std::to_string(row.width() - 1);
  };
  const std::size_t first =
      header != nullptr && std::ranges::all_of(rows, starts_with_size) ? 1 : 0;
  const std::string table = parsing.precedent != nullptr
                                ? std::filesystem::path(parsing.table.name()).stem().string() + ':'
                                : "";
  const MissingMarks missing(parsing.options.missing);
  parsing.collect(Parsing::Order::any, parsed, [&](Piece& piece, RawEntries& entries) {
    const std::string file = table + (piece.part > 0 ? fmt::format("{}:", piece.part + 1) : "");
    while (const Record* row = piece.next()) {
      add_items(*row, first, entries.keep(file + std::to_string(row->line)), missing, entries);
    }
  });
  parsed.provenance.format =
      fmt::format("baskets {}, with {} header: each is a user, named by its line",
                  parsing.table.format(), header != nullptr ? "a" : "no");
  return parsed;
}

}  // namespace sparserec
