// The layout of a spreadsheet: a row for each user, and a column for each item.
#include <algorithm>
#include <cmath>
#include <set>

#include "base/fail.hpp"
#include "data/column_names.hpp"
#include "data/fields.hpp"
#include "data/layouts.hpp"

namespace sparserec {
namespace {

using Cells = std::vector<std::string_view>;

Cells first_column(Sample rows) {
  Cells cells;
  for (const Record& row : rows) cells.push_back(row[0]);
  return cells;
}

bool could_be_ids(const Cells& cells) {
  const std::set distinct(cells.begin(), cells.end());
  return distinct.size() == cells.size() && !distinct.contains("");
}

bool are_rising_integers(const Cells& cells, std::size_t at_least) {
  float last = -1;
  for (const std::string_view cell : cells) {
    const float number = parse_value(cell).value_or(-1);
    if (number <= last || number != std::floor(number)) return false;
    last = number;
  }
  return cells.size() >= at_least;
}

struct Labels {
  bool header = false;
  bool rows = false;
};

/// Words are labels. Numbers are labels only if the corner says so.
Labels find_labels(Sample sample, const ReadOptions& options, Provenance& provenance) {
  const MissingMark missing(options.missing);
  const auto is_word = [&](std::string_view cell) {
    return !is_number(cell) && !is_placeholder(cell) && !missing.matches(cell);
  };
  const Record& top = sample.front();
  const std::string_view corner = top[0];
  const Cells across(top.fields.begin() + 1, top.fields.begin() + top.width());
  const Cells down = first_column(sample.subspan(1));
  const bool has_words_across = std::ranges::any_of(across, is_word);
  const bool has_words_down = 2 * std::ranges::count_if(down, is_word) > std::ssize(down);
  const std::string plain = plain_column_name(corner);
  const bool is_caption = names_role(corner, Role::user) || plain == "id" || plain == "name";

  bool has_both = is_caption || (corner.empty() && (has_words_across || has_words_down)) ||
                  (is_word(corner) && !has_words_across && !has_words_down && !down.empty());
  if (!has_both && corner.empty() && could_be_ids(across) && could_be_ids(down)) {
    has_both = options.header.value_or(options.row_labels.value_or(true));
    if (!options.header && !options.row_labels &&
        !(are_rising_integers(across, 3) && are_rising_integers(down, 3))) {
      top.fail("the first row and column may be ids or ratings. Give --header yes or no");
    }
  }
  const Labels labels{options.header.value_or(has_both || has_words_across),
                      options.row_labels.value_or(has_both || has_words_down ||
                                                  (is_word(corner) && !has_words_across))};
  constexpr std::size_t too_many_for_chance = 6;
  if (!options.header && !labels.header && are_rising_integers(across, too_many_for_chance)) {
    provenance.doubts.emplace_back("the first row rises as ids do. Give --header yes or no");
  }
  if (!options.row_labels && !labels.rows && options.skipped_columns.empty() &&
      are_rising_integers(down, too_many_for_chance - 1)) {
    provenance.doubts.emplace_back("the first column rises as ids do. Give --row-labels yes or no");
  }
  return labels;
}

class SheetParser {
 public:
  SheetParser(const Parsing& parsing, Labels labels)
      : builder_(parsing.builder),
        labels_(labels),
        missing_(parsing.options.missing),
        zero_is_missing_(parsing.options.values.feedback == Feedback::implicit &&
                         !parsing.options.values.zero) {
    const Record& top = parsing.table.sample().front();
    parsing.table.drop_rows(labels.header ? 1 : 0);
    const Sample rows = parsing.table.sample();
    // R writes no corner, so its header is one field short.
    const bool lacks_corner =
        labels.header && labels.rows && !top[0].empty() && !rows.empty() &&
        !names_role(top[0], Role::user) &&
        std::ranges::all_of(
            rows, [&](const Record& row) { return row.fields.size() == top.fields.size() + 1; }) &&
        common_width(rows).width > top.fields.size();
    Record header = top;
    if (lacks_corner) header.fields.insert(header.fields.begin(), "");
    width_ = labels.header ? header.width() : header.fields.size();
    name_items(header, parsing.options);
    has_decimal_comma_ = shows_decimal_comma(rows, labels.rows ? 1 : 0, width_);
  }

  void parse(Records& records, RawEntries& entries) {
    while (const Record* row = records.next()) {
      ++rows_;
      if (row->width() == 0) continue;
      require_width(*row, width_, "");
      if (labels_.rows && is_totals_label((*row)[0])) {
        row->fail(fmt::format("{} looks like a row of totals. Remove it", excerpt((*row)[0])));
      }
      const std::string_view user = labels_.rows ? row->id(0, "user") : entries.spell(rows_);
      if (labels_.rows) builder_.add_user(user);
      last_filled_row_ = rows_;
      filled_width_ = std::max(filled_width_, row->width());
      add_cells(*row, user, entries);
    }
  }

  /// Rows and columns with no ratings stay, but not the empty ones past the end of a bare sheet.
  void finish(const ReadOptions& options, Provenance& provenance) {
    for (Offset row = 1; !labels_.rows && row <= last_filled_row_; ++row) {
      builder_.add_user(std::to_string(row));
    }
    for (const Item& item : items_) {
      if (!item.id.empty() && (labels_.header || item.field < filled_width_))
        builder_.add_item(item.id);
    }
    if (first_counts_the_rest_ && last_filled_row_ >= 5 && gaps_ > 0) {
      provenance.doubts.push_back(
          fmt::format("column {0} holds each row's number of ratings. Give --skip-columns {0}",
                      items_.front().field + 1));
    }
    if (gaps_ == 0 && 2 * zeros_ > cells_ && !options.values.zero) {
      provenance.doubts.emplace_back(
          "most cells are 0, and none is blank. Give --missing 0 if 0 means unrated, or else "
          "--zero rating");
    }
  }

 private:
  struct Item {
    std::size_t field;
    std::string id;  ///< Empty for a column with no name, which must stay blank.
  };

  void name_items(const Record& header, const ReadOptions& options) {
    std::set<std::size_t> skipped;
    for (const std::string& name : options.skipped_columns) {
      const auto field = find_column(labels_.header ? &header : nullptr, name);
      if (!field || *field >= width_) {
        header.fail(fmt::format("--skip-columns: none of the {} columns is '{}'", width_, name));
      }
      skipped.insert(*field);
    }
    for (std::size_t field = labels_.rows ? 1 : 0; field < width_; ++field) {
      if (skipped.contains(field)) continue;
      if (!labels_.header) {
        items_.push_back({field, std::to_string(items_.size() + 1)});
      } else if (is_totals_label(header[field])) {
        header.fail(field, fmt::format("{} looks like a column of totals. Give --skip-columns {}",
                                       excerpt(header[field]), field + 1));
      } else {
        items_.push_back(
            {field, std::string(header[field].empty() ? "" : header.id(field, "item"))});
      }
    }
  }

  void add_cells(const Record& row, std::string_view user, RawEntries& entries) {
    const std::size_t start = entries.values.size();
    for (const Item& item : items_) {
      if (row[item.field].empty() || missing_.matches(row[item.field])) {
        ++gaps_;
        continue;
      }
      if (item.id.empty()) row.fail(item.field, "this value's column has no name in the header");
      const float value = read_value(row, item.field, has_decimal_comma_);
      if (value == 0 && zero_is_missing_) continue;
      zeros_ += value == 0 ? 1 : 0;
      entries.add(user, item.id, value);
    }
    const std::size_t count = entries.values.size() - start;
    cells_ += count;
    first_counts_the_rest_ &= count > 0 && entries.items[start] == items_.front().id &&
                              entries.values[start] == static_cast<float>(count - 1);
  }

  RatingsBuilder& builder_;
  Labels labels_;
  MissingMark missing_;
  bool zero_is_missing_;
  bool has_decimal_comma_ = false;
  std::size_t width_ = 0;
  std::vector<Item> items_;

  Offset rows_ = 0;
  Offset last_filled_row_ = 0;
  std::size_t filled_width_ = 0;
  Offset cells_ = 0;
  Offset gaps_ = 0;
  Offset zeros_ = 0;
  bool first_counts_the_rest_ = true;
};

/// Rows at the top with one cell of words, above a header.
std::size_t title_rows(Sample sample) {
  std::size_t count = leading_comments(sample);
  const std::size_t comments = count;
  while (count < sample.size() && sample[count].width() == 1 && !is_number(sample[count][0]))
    ++count;
  return count < sample.size() && is_header(sample.subspan(count)) ? count : comments;
}

}  // namespace

Parsed parse_sheet(const Parsing& parsing) {
  TableReader& table = parsing.table;
  Parsed parsed{Layout::sheet, ValueKind::ratings};
  parsing.drop_titles(title_rows(table.sample()), parsed.provenance);
  if (table.sample().empty()) fail(ErrorCode::bad_data, "{} holds no ratings", table.name());
  const Labels labels = find_labels(table.sample(), parsing.options, parsed.provenance);
  SheetParser parser(parsing, labels);
  parsing.collect(Parsing::Order::by_line,
                  [&](Records& records, RawEntries& entries) { parser.parse(records, entries); });
  parser.finish(parsing.options, parsed.provenance);
  parsed.provenance.format =
      fmt::format("a sheet separated by {}: users {}, items {}", describe(table.separator()),
                  labels.rows ? "named by the first column" : "numbered from 1",
                  labels.header ? "named by the first row" : "numbered from 1");
  return parsed;
}

}  // namespace sparserec
