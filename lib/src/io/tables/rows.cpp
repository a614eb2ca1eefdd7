// The layouts in which a line starts with a user: rows and lists.
#include <algorithm>
#include <mutex>

#include "base/fail.hpp"
#include "io/tables/column_names.hpp"
#include "io/tables/fields.hpp"
#include "io/tables/parsing.hpp"

namespace sparserec {
namespace {

class RowParser {
 public:
  RowParser(const RowColumns& columns, const Record* header, Sample rows,
            const ReadOptions& options)
      : columns_(columns),
        header_(header),
        missing_(options.missing),
        has_decimal_comma_(columns.value &&
                           (shows_decimal_comma(rows, *columns.value, *columns.value + 1) ||
                            (columns.is_count && shows_grouped_counts(rows, *columns.value)))) {}

  /// Pieces come in any order, on all threads.
  void parse(Records& records, RawEntries& entries, Parsed& parsed) {
    std::uint64_t last_line = 0;
    std::string_view last_label;
    Offset left_out = 0;
    while (const Record* row = records.next()) {
      if (row->width() == 0) continue;
      if (row->fields.size() != columns_.width) check_width(*row);
      last_line = row->line;
      last_label = row->fields.front();
      if (columns_.value && missing_.matches((*row)[*columns_.value])) {
        ++left_out;
      } else {
        add(*row, entries);
      }
    }
    const std::lock_guard lock(mutex_);
    parsed.left_out += left_out;
    if (last_line < parsed.last_line) return;
    parsed.last_line = last_line;
    parsed.last_label = last_label;
  }

 private:
  void check_width(const Record& row) const {
    require_width(row, columns_.width,
                  header_ != nullptr ? "" : ". For a user and their items, give ⟦layout=lists⟧");
  }

  float value(const Record& row, std::size_t field) const {
    return row[field] == unrated_word ? unrated : read_value(row, field, has_decimal_comma_);
  }

  void add(const Record& row, RawEntries& entries) const {
    const std::string_view user = row.id(*columns_.user, "user");
    const std::string_view item = row.id(*columns_.item, "item");
    if (header_ != nullptr && item == (*header_)[*columns_.item] &&
        user.ends_with((*header_)[*columns_.user])) {
      row.fail("the header comes again, as it does where files were joined. Remove it");
    }
    entries.add(user, item, columns_.value ? value(row, *columns_.value) : 1);
    if (columns_.time) entries.times.push_back(read_time(row, *columns_.time));
  }

  RowColumns columns_;
  const Record* header_;
  MissingMark missing_;
  bool has_decimal_comma_;
  std::mutex mutex_;
};

}  // namespace

const Record* take_header(const Parsing& parsing, Provenance& provenance) {
  const Sample sample = parsing.table.sample();
  const std::optional<std::size_t> place = find_header(sample, parsing.options);
  if (!place) {
    parsing.drop_titles(leading_comments(sample), provenance);
    return nullptr;
  }
  const Record& header = sample[*place];
  const auto filled = [](const Record& row) {
    return row.fields.size() - std::ranges::count(row.fields, std::string_view());
  };
  for (const Record& row : sample.first(*place)) {
    if (filled(row) < filled(header) || leading_comments({&row, 1}) == 1) continue;
    row.fail(
        fmt::format("this row stands above the header in line {}. Move it below; or give "
                    "⟦skip_lines={}⟧ if it is a title, or ⟦header=no⟧ if both are data",
                    header.line, header.line - 1));
  }
  parsing.drop_titles(*place, provenance);
  parsing.table.drop_rows(1);
  return &header;
}

Parsed parse_rows(const Parsing& parsing) {
  TableReader& table = parsing.table;
  Parsed parsed{Layout::rows};
  const Record* const header = take_header(parsing, parsed.provenance);
  const Sample rows = table.sample();
  if (header == nullptr && rows.empty())
    fail(ErrorCode::bad_data, "{} holds no ratings", table.name());
  if (const Record& first = header != nullptr ? *header : rows.front();
      std::max(common_width(rows).width, first.width()) < 2) {
    first.fail(
        "a row needs a user and an item, separated by a comma, a semicolon, a tab, a pipe, "
        "spaces or '::'");
  }
  const bool follows_precedent = header == nullptr && parsing.precedent != nullptr &&
                                 parsing.precedent->columns->width == common_width(rows).width;
  const RowColumns& columns =
      parsed.columns.emplace(follows_precedent ? *parsing.precedent->columns
                                               : choose_columns(header, rows, parsing.options));

  RowParser parser(columns, header, rows, parsing.options);
  parsing.collect(Parsing::Order::any, [&](Records& records, RawEntries& entries) {
    parser.parse(records, entries, parsed);
  });

  if (columns.value) parsed.values = columns.is_count ? ValueKind::counts : ValueKind::ratings;
  parsed.provenance.format =
      fmt::format("rows separated by {}, with {} header: {}", describe(table.separator()),
                  header != nullptr ? "a" : "no", describe(columns, header));
  return parsed;
}

Parsed parse_lists(const Parsing& parsing) {
  TableReader& table = parsing.table;
  Parsed parsed{Layout::lists};
  parsing.drop_titles(leading_comments(table.sample()), parsed.provenance);
  const bool has_header =
      !table.sample().empty() &&
      parsing.options.header.value_or(names_role(table.sample().front()[0], Role::user) &&
                                      is_header(table.sample()));
  table.drop_rows(has_header ? 1 : 0);

  const MissingMark missing(parsing.options.missing);
  std::mutex mutex;
  parsing.collect(Parsing::Order::any, [&](Records& records, RawEntries& entries) {
    while (const Record* row = records.next()) {
      if (row->width() == 0) continue;
      const std::string_view user = row->id(0, "user");
      const std::size_t size_before = entries.values.size();
      for (std::size_t field = 1; field < row->fields.size(); ++field) {
        if ((*row)[field].empty() || missing.matches((*row)[field])) continue;
        entries.add(user, row->id(field, "item"), 1);
      }
      if (entries.values.size() > size_before) continue;
      const std::lock_guard lock(mutex);
      parsing.builder.add_user(user);
    }
  });
  parsed.provenance.format =
      fmt::format("lists of a user and their items, separated by {}, with {} header",
                  describe(table.separator()), has_header ? "a" : "no");
  return parsed;
}

}  // namespace sparserec
