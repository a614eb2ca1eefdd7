#include "io/tables/layouts.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "base/fail.hpp"
#include "base/strings.hpp"
#include "io/tables/column_names.hpp"
#include "io/tables/fields.hpp"
#include "io/tables/header.hpp"

namespace sparserec {
namespace {

template <class Predicate>
bool all_rows(Sample rows, const Predicate& holds) {
  return std::ranges::all_of(rows, holds);
}

/// Lines of many lengths, each with a new user and then distinct ids, fit no other layout.
bool are_surely_lists(Sample rows) {
  std::set<std::size_t> widths;
  std::set<std::string_view> users;
  std::size_t ids = 0;
  std::size_t distinct = 0;
  for (const Record& row : rows) {
    widths.insert(row.width());
    users.insert(row[0]);
    const auto items = std::span(row.fields).first(row.width()).subspan(1);
    const auto is_no_id = [](std::string_view text) {
      return text.empty() || text.find_first_of(".:") != std::string_view::npos;
    };
    if (std::ranges::any_of(items, is_no_id)) return false;
    ids += items.size();
    distinct += std::set(items.begin(), items.end()).size();
  }
  return widths.size() >= 8 && 2 * common_width(rows).rows < rows.size() &&
         users.size() == rows.size() && 100 * distinct >= 99 * ids;
}

/// Where ids should be there are fractions or gaps.
bool has_cells_for_ids(Sample rows) {
  const auto is_no_id = [](std::string_view text) {
    const float number = parse_value(text).value_or(0);
    return text.empty() || number != std::floor(number);
  };
  const std::size_t odd_rows = std::ranges::count_if(
      rows, [&](const Record& row) { return is_no_id(row[0]) || is_no_id(row[1]); });
  return odd_rows >= 2 && 4 * odd_rows >= rows.size() &&
         all_rows(rows, [](const Record& row) { return row[1].empty() || is_number(row[1]); });
}

/// Every field is as small as a rating, and either times are too or pairs keep repeating.
bool has_only_ratings(Sample rows, std::size_t width) {
  const auto is_small = [](std::string_view text) {
    return text.empty() || std::abs(parse_value(text).value_or(11)) <= 10;
  };
  std::set<std::pair<std::string_view, std::string_view>> pairs;
  for (const Record& row : rows) {
    if (!std::ranges::all_of(row.fields, is_small)) return false;
    pairs.emplace(row[0], row[1]);
  }
  if (width == 4) return !all_rows(rows, [](const Record& row) { return row[3] == "0"; });
  return width == 3 && rows.size() >= 12 && 3 * pairs.size() <= 2 * rows.size();
}

/// No user comes twice, and what would be ratings and times are as large as ids.
bool may_be_even_lists(const ProfiledSample& sample) {
  const Sample rows = sample.rows;
  const std::size_t width = sample.columns.size();
  std::set<std::string_view> users;
  for (const Record& row : rows) users.insert(row[0]);
  const auto has_id_third = [](const Record& row) { return parse_value(row[2]) > 10; };
  return width >= 3 && rows.size() >= 3 && users.size() == rows.size() &&
         std::ranges::any_of(rows, has_id_third) && !holds_times(sample, width - 1);
}

/// "7,12,3,5" may be the rating 3,5.
bool may_hold_decimals(Sample rows) {
  const auto is_half = [](const Record& row) { return row[3] == "0" || row[3] == "5"; };
  const auto is_short = [](const Record& row) { return row[3].size() <= 2; };
  return !all_rows(rows, [](const Record& row) { return row[3] == "0"; }) &&
         (all_rows(rows, is_half) || (rows.size() >= 20 && all_rows(rows, is_short)));
}

/// Too uneven for a title, or for a few rows that lack a field.
bool is_ragged(Sample rows) {
  std::set<std::size_t> widths;
  for (const Record& row : rows)
    widths.insert(row.fields.size() > row.width() + 2 ? row.width() : row.fields.size());
  return widths.size() >= 3 && 10 * common_width(rows).rows < 9 * rows.size();
}

/// A table with no header is rows only if nothing else fits it as well.
Layout judge_bare_table(Sample rows, Separator separator) {
  if (are_surely_lists(rows)) return Layout::lists;
  const Record& first = rows.front();
  const std::string_view as_lists =
      "⟦layout=lists⟧ if a line is a user and their items, ⟦layout=baskets⟧ if it is items alone";
  const std::string_view as_sheet =
      "⟦layout=sheet⟧ for users by items (with ⟦missing⟧ if a number means unrated)";
  const ProfiledSample sample(nullptr, rows);
  const std::size_t width = sample.columns.size();
  if (is_ragged(rows) && !has_cells_for_ids(rows))
    first.fail(fmt::format("the lines have many lengths, and no header. Give {}, or {}", as_lists,
                           as_sheet));
  if (width < 2) return Layout::rows;
  const std::string as_rows =
      likely_columns(sample) + " if it is one event and those are its columns' roles";
  const bool has_caption = width >= 3 && names_role(first[0], Role::user) && first[0].size() > 1 &&
                           rows.size() > 1 && rows[1][0] != first[0] && is_number(first[1]);
  const bool may_be_cells = separator != Separator::double_colon && has_only_ratings(rows, width);
  const bool is_numbered = sample.columns.front().kind == Profile::Kind::counter;
  const bool may_have_decimals =
      width == 4 && separator == Separator::comma && may_hold_decimals(rows);
  // Neither a sheet nor a list has a column of dates.
  const bool has_dates = std::ranges::any_of(sample.columns, &Profile::holds_times);
  if (width >= 5 && has_dates)
    first.fail(fmt::format("the table has no header, and {} columns. Give {}", width, as_rows));
  if (width >= 5 || has_caption || has_cells_for_ids(rows) || may_be_cells ||
      (may_have_decimals && is_numbered) ||
      (separator == Separator::spaces && may_be_even_lists(sample))) {
    first.fail(
        fmt::format("with no header, this table fits more than one layout. Give {}, {}, or {}",
                    as_sheet, as_lists, as_rows));
  }
  if (may_have_decimals && !has_dates) {
    first.fail(3,
               "this may be a time, or the end of a rating with a decimal comma. Give "
               "⟦layout=rows⟧ if it is a time; otherwise save the ratings with a decimal point");
  }
  if (width < 3 || 2 * common_width(rows).rows <= rows.size()) return Layout::rows;
  const Profile& third = sample.columns[2];
  if (third.filled > 0 && third.numbers == 0 && third.kind != Profile::Kind::date) {
    const bool is_event = has_dates || third.holds_events();
    first.fail(2, fmt::format("{} is not a number. Give {}{}{}", excerpt(first[2]),
                              is_event ? "" : as_lists, is_event ? "" : ", or ", as_rows));
  }
  return Layout::rows;
}

}  // namespace

void refuse_item_blocks(Sample rows) {
  for (const Record& row : rows) {
    const std::string_view text = row[0];
    if (row.width() != 1 || !text.ends_with(':') || !is_number(text.substr(0, text.size() - 1)))
      continue;
    row.fail(
        fmt::format("{} heads an item's ratings, as in the Netflix Prize's files. That layout is "
                    "not read: put the item on each of its lines, as in user,item,rating,date",
                    excerpt(text)));
  }
}

Layout find_layout(Table& table, const ReadOptions& options, const Parsed* precedent) {
  const Sample sample = table.sample();
  refuse_item_blocks(sample);
  if (precedent != nullptr) return precedent->layout;
  if (options.layout) return *options.layout;
  const std::string_view start = sample.front()[0];
  if (is_matrix_market_banner(start)) return Layout::matrix_market;
  if (start == "[" || start == "{" || start.starts_with("[{") || start.starts_with("{'")) {
    sample.front().fail(
        "this looks like JSON, but not like JSON Lines. Put one object on each line, with its keys "
        "in double quotes, or save it as CSV");
  }
  const Sample rows = sample.subspan(leading_comments(sample));
  if (!options.columns.empty() || rows.empty() || find_header(table, Layout::rows, options))
    return Layout::rows;
  return judge_bare_table(rows,
                          table.lines() != nullptr ? table.lines()->separator() : Separator::none);
}

Parsed parse_table(const Parsing& parsing) {
  const ReadOptions& options = parsing.options;
  if (parsing.table.sample().empty()) {
    fail(ErrorCode::bad_data, "{} is empty: it holds no ratings", parsing.table.name());
  }
  const Layout layout = find_layout(parsing.table, options, parsing.precedent);
  if (layout != Layout::rows && !options.columns.empty()) {
    fail(ErrorCode::invalid_argument, "⟦columns⟧ is for ⟦layout=rows⟧; sheets have ⟦skip_columns⟧");
  }
  if (layout != Layout::sheet && (!options.skipped_columns.empty() || options.row_labels)) {
    fail(ErrorCode::invalid_argument, "⟦skip_columns⟧ and ⟦row_labels⟧ need ⟦layout=sheet⟧");
  }
  if (layout != Layout::rows && !options.events.empty())
    fail(ErrorCode::invalid_argument, "⟦events⟧ is for ⟦layout=rows⟧");
  const Offset before = parsing.builder.size();
  constexpr std::array parsers{parse_rows, parse_sheet, parse_lists, parse_matrix_market,
                               parse_baskets};  // As Layout lists them.
  Parsed parsed = parsers[static_cast<std::size_t>(layout)](parsing);
  parsed.events = parsing.builder.size() - before;
  parsed.provenance.source = parsing.table.name();
  return parsed;
}

}  // namespace sparserec
