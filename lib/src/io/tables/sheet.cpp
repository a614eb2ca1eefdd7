// The layout of a spreadsheet: a row for each user, and a column for each item.
#include <algorithm>
#include <cmath>
#include <set>

#include "base/fail.hpp"
#include "base/loops.hpp"
#include "io/tables/column_names.hpp"
#include "io/tables/fields.hpp"
#include "io/tables/parsing.hpp"

namespace sparserec {
namespace {

using Cells = std::vector<std::string_view>;

/// Without the corner.
Cells first_row(Sample rows) {
  const Record& top = rows.front();
  return {top.fields.begin() + 1, top.fields.begin() + top.width()};
}

Cells first_column(Sample rows) {
  return mapped(rows, [](const Record& row) { return row[0]; });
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

/// Distinct numbers in the first column, of which one is far above every other cell.
bool dwarfs_the_rest(Sample rows) {
  float first = 0;
  float rest = 0;
  for (const Record& row : rows) {
    for (std::size_t field = 0; field < row.fields.size(); ++field) {
      float& largest = field == 0 ? first : rest;
      largest = std::max(largest, parse_value(row[field]).value_or(0));
    }
  }
  return rows.size() > 1 && first > 3 * rest && could_be_ids(first_column(rows));
}

struct Labels {
  bool header = false;
  std::optional<std::size_t> user_field;
};

std::optional<std::size_t> find_user_caption(const Record& top) {
  const std::string corner = plain_column_name(top[0]);
  if (names_role(top[0], Role::user) || corner == "id" || corner == "name") return 0;
  const auto found = std::ranges::find_if(top.fields, [](std::string_view name) {
    return names_role(name, Role::user) && plain_column_name(name).starts_with("user");
  });
  return found == top.fields.end() ? std::nullopt
                                   : std::optional<std::size_t>(found - top.fields.begin());
}

/// Words are labels. Numbers are labels only if the corner says so.
Labels find_labels(Sample sample, const ReadOptions& options) {
  const MissingMarks missing(options.missing);
  const auto is_word = [&](std::string_view cell) {
    return !is_number(cell) && !is_placeholder(cell) && !missing.matches(cell);
  };
  const auto are_words = [&](const Cells& cells) {
    const auto words = std::ranges::count_if(cells, is_word);
    return words > 0 && words >= std::ranges::count_if(cells, is_number);
  };
  const Record& top = sample.front();
  const Cells across = first_row(sample);
  const Cells down = first_column(sample.subspan(1));
  const std::optional<std::size_t> caption = find_user_caption(top);
  const bool has_words = are_words(across) || are_words(down);

  bool has_both = caption || (top[0].empty() && has_words);
  if (!has_both && !has_words && (top[0].empty() || is_word(top[0])) && !down.empty() &&
      could_be_ids(across) && could_be_ids(down)) {
    has_both = options.header.value_or(options.row_labels.value_or(true));
    if (!options.header && !options.row_labels &&
        !(are_rising_integers(across, 2) && are_rising_integers(down, 3))) {
      top.fail("the first row and column may be ids or ratings. Give ⟦header=yes⟧ or no");
    }
  }
  const bool has_header = options.header.value_or(has_both || are_words(across));
  const bool has_ids =
      options.row_labels.value_or(has_both || are_words(down) || (down.empty() && is_word(top[0])));
  return {has_header, has_ids ? std::optional(caption.value_or(0)) : std::nullopt};
}

/// Any matrix may be read, so numbers that only look like ids raise a doubt and no error.
void doubt_labels(Sample sample, Labels labels, const ReadOptions& options,
                  Provenance& provenance) {
  if (!options.header && !labels.header && are_rising_integers(first_row(sample), 6)) {
    provenance.doubts.emplace_back("the first row may hold item ids. Give ⟦header=yes⟧ or no");
  }
  if (options.row_labels || labels.user_field || !options.skipped_columns.empty()) return;
  const Sample rows = sample.subspan(labels.header ? 1 : 0);
  if (are_rising_integers(first_column(rows), 6) || dwarfs_the_rest(rows)) {
    provenance.doubts.emplace_back(
        "the first column may hold user ids. Give ⟦row_labels=yes⟧ or no");
  }
}

/// R writes no corner, so its header is one field short.
Record with_corner(Record header, Sample rows) {
  const auto is_longer = [&](const Record& row) {
    return row.fields.size() == header.fields.size() + 1;
  };
  if (!header[0].empty() && !find_user_caption(header) && std::ranges::all_of(rows, is_longer) &&
      common_width(rows).width > header.fields.size()) {
    header.fields.insert(header.fields.begin(), "");
  }
  return header;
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
    const Record header = labels.header && labels.user_field ? with_corner(top, rows) : top;
    width_ = labels.header ? header.width() : header.fields.size();
    name_items(header, parsing.options);
    refuse_text_columns(rows);
    has_decimal_comma_ = shows_decimal_comma(rows, labels.user_field == 0 ? 1 : 0, width_);
  }

  void parse(Piece& piece, RawEntries& entries) {
    while (const Record* row = piece.next()) {
      ++rows_;
      if (row->width() == 0) continue;
      require_width(*row, width_, "");
      const std::string_view user = labels_.user_field ? take_label(*row) : entries.spell(rows_);
      last_filled_row_ = rows_;
      filled_width_ = std::max(filled_width_, row->width());
      add_cells(*row, user, entries);
    }
  }

  /// Rows and columns with no ratings stay, but not the empty ones past the end of a bare sheet.
  void finish(const ReadOptions& options, Provenance& provenance) {
    for (Offset row = 1; !labels_.user_field && row <= last_filled_row_; ++row) {
      builder_.add_user(std::to_string(row));
    }
    for (const Item& item : items_) {
      if (!item.id.empty() && (labels_.header || item.field < filled_width_))
        builder_.add_item(item.id);
    }
    if (first_counts_the_rest_ && last_filled_row_ >= 5 && gaps_ > 0) {
      provenance.doubts.push_back(
          fmt::format("column {0} holds each row's number of ratings. Give ⟦skip_columns={0}⟧",
                      items_.front().field + 1));
    }
    if (gaps_ == 0 && 2 * zeros_ > cells_ && !options.values.zero) {
      provenance.doubts.emplace_back(
          "most cells are 0, and none is blank. Give ⟦missing=0⟧ if 0 means unrated, or else "
          "⟦zero=rating⟧");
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
        header.fail(fmt::format("⟦skip_columns⟧: none of the {} columns is '{}'", width_, name));
      }
      skipped.insert(*field);
    }
    for (std::size_t field = 0; field < width_; ++field) {
      if (skipped.contains(field) || field == labels_.user_field) continue;
      if (!labels_.header) {
        items_.push_back({field, std::to_string(items_.size() + 1)});
      } else if (is_totals_label(header[field])) {
        header.fail(field, fmt::format("{} looks like a column of totals. Give ⟦skip_columns={}⟧",
                                       excerpt(header[field]), field + 1));
      } else {
        items_.push_back(
            {field, std::string(header[field].empty() ? "" : header.id(field, "item"))});
      }
    }
  }

  void refuse_text_columns(Sample rows) const {
    for (const Item& item : items_) {
      const auto is_text = [&](const Record& row) {
        return !is_placeholder(row[item.field]) && !is_number(row[item.field]) &&
               !missing_.matches(row[item.field]);
      };
      if (rows.size() < 2 || !std::ranges::all_of(rows, is_text)) continue;
      rows.front().fail(item.field, fmt::format("this column holds text. Give ⟦skip_columns={}⟧",
                                                item.field + 1));
    }
  }

  std::string_view take_label(const Record& row) {
    const std::string_view user = row.id(*labels_.user_field, "user");
    if (is_totals_label(user)) row.fail(excerpt(user) + " looks like a row of totals. Remove it");
    builder_.add_user(user);
    return user;
  }

  void add_cells(const Record& row, std::string_view user, RawEntries& entries) {
    const std::size_t start = entries.values.size();
    for (const Item& item : items_) {
      if (row[item.field].empty() || missing_.matches(row[item.field])) {
        ++gaps_;
        continue;
      }
      if (item.id.empty()) row.fail(item.field, "this value's column has no name in the header");
      const float value = read_value(row, item.field, has_decimal_comma_, true);
      if (value == 0 && zero_is_missing_) continue;
      zeros_ += value == 0 ? 1 : 0;
      entries.add(user, item.id, value);
    }
    const std::size_t count = entries.values.size() - start;
    cells_ += count;
    if (!first_counts_the_rest_) return;
    const std::string_view first = items_.empty() ? "" : row[items_.front().field];
    first_counts_the_rest_ =
        parse_value(first) == static_cast<float>(count - (missing_.matches(first) ? 0 : 1));
  }

  LogBuilder& builder_;
  Labels labels_;
  MissingMarks missing_;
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

/// Rows at the top with one cell of words, above a row that is no user's.
std::size_t title_rows(Sample sample) {
  const std::size_t comments = leading_comments(sample);
  const auto is_title = [](const Record& row) { return row.width() == 1 && !is_number(row[0]); };
  const Sample below(std::ranges::find_if_not(sample.subspan(comments), is_title), sample.end());
  if (below.empty() || below.front().fields.size() == 1) return comments;
  const Record& top = below.front();
  const bool is_top =
      top[0].empty() || is_number(top[0]) || find_user_caption(top) || is_header(below);
  return is_top ? sample.size() - below.size() : comments;
}

}  // namespace

Parsed parse_sheet(const Parsing& parsing) {
  TextTable& table = parsing.text();
  Parsed parsed{Layout::sheet, ValueKind::ratings};
  const std::size_t titles = title_rows(table.sample());
  parsing.drop_titles(titles, parsed.provenance);
  if (table.sample().empty()) fail(ErrorCode::bad_data, "{} holds no ratings", table.name());
  if (titles > 0) table.skip_to_sample();  // An empty row below a title is no user.
  const Labels labels = find_labels(table.sample(), parsing.options);
  doubt_labels(table.sample(), labels, parsing.options, parsed.provenance);
  SheetParser parser(parsing, labels);
  if (table.sample().empty()) fail(ErrorCode::bad_data, "{} holds only a header", table.name());
  parsing.collect(Parsing::Order::by_line, parsed,
                  [&](Piece& piece, RawEntries& entries) { parser.parse(piece, entries); });
  parser.finish(parsing.options, parsed.provenance);
  parsed.provenance.format =
      fmt::format("a sheet {}: users {}, items {}", table.format(),
                  labels.user_field ? fmt::format("named by column {}", *labels.user_field + 1)
                                    : "numbered from 1",
                  labels.header ? "named by the first row" : "numbered from 1");
  return parsed;
}

}  // namespace sparserec
