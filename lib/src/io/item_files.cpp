// Histories and lists of items. Titles hold commas, spaces and numbers, so no separator can be
// chosen for the whole file: each line is split in the way that names one of the model's items.
#include <algorithm>
#include <array>
#include <utility>

#include "base/fail.hpp"
#include "io/request_entries.hpp"
#include "io/tables/column_names.hpp"
#include "io/tables/fields.hpp"
#include "io/tables/text_table.hpp"

namespace sparserec {
namespace {

constexpr std::uint64_t most_lines = 10'000'000;

/// Those that text is least likely to hold come first.
constexpr std::array line_separators{Separator::double_colon, Separator::tab,
                                     Separator::semicolon,    Separator::pipe,
                                     Separator::comma,        Separator::spaces};

/// All before the last field, as it was written.
std::string_view before_last_field(std::string_view line, const Record& row) {
  if (row.width() == 2) return row[0];
  const std::string_view head = line.substr(0, line.rfind(row[row.width() - 1]));
  return head.substr(0, head.find_last_not_of(",;|\t\" ") + 1);
}

class ItemFileReader {
 public:
  ItemFileReader(const Model& model, RequestEntries::Kind kind, const Location& file,
                 const std::string& encoding, const ColumnRoles& roles, const Context& context)
      : model_(model.fitted()), roles_(roles), entries_(model_, kind, file.name(), context) {
    TextTable table(file, {.encoding = encoding, .separator = Separator::none}, context);
    is_one_line_ = table.sample().size() == 1;
    table.for_each([&](const Record& line) {
      if (line.line > most_lines) line.fail(fmt::format("the limit is {} lines", most_lines));
      line_ = &line;
      if (text().find_first_not_of(",;|\t\" ") == std::string_view::npos) return;
      header_ ? entries_.add_row(*header_, split(header_->separator)) : read_line();
    });
  }

  RequestEntries entries() && { return std::move(entries_); }

 private:
  std::string_view text() const { return (*line_)[0]; }
  bool is_id(std::string_view name) const { return entries_.is_id(name); }
  std::vector<Index> named(std::string_view name) { return entries_.names().named(name); }
  void add(std::string_view name, std::optional<float> rating = {}) {
    entries_.add(*line_, name, rating);
  }

  const Record& split(Separator separator) {
    records_.assign(text(), separator, line_->source, line_->line);
    const Record* const row = records_.next();
    return row != nullptr ? *row : *line_;
  }

  /// Offers the line, split in each way that it can be, until `take` accepts one.
  bool any_split(FunctionRef<bool(const Record&, Separator)> take) {
    for (const Separator separator : line_separators) {
      const Record* row = nullptr;
      try {
        row = &split(separator);
      } catch (const Error&) {
        continue;  // Its quotes do not fit this separator.
      }
      if (row->fields.size() > 1 && row->width() > 0 && take(*row, separator)) return true;
    }
    return false;
  }

  void read_line() {
    if (is_id(text())) return add(text());
    const std::vector<Index> items = named(text());
    if (items.empty() && (take_header() || leading_comments({line_, 1}) == 1)) return;
    const bool is_exact = !items.empty() && model_.title(items.front()) == text();
    const auto take = [&](const Record& row, Separator separator) {
      if (row.width() == 1) {
        add(row[0]);
        return true;
      }
      if (items.empty()) refuse_other_columns(row, separator);
      if (entries_.is_list()) return items.empty() && take_listed(row, separator);
      return take_rated(row, separator, !items.empty());
    };
    if (is_exact || !any_split(take)) add(text());
  }

  bool take_header() {
    if (!entries_.is_empty() || line_->line > most_title_rows) return false;
    std::optional<ItemHeader> header =
        ItemHeader::parse(with_roles(*line_, roles_), Separator::none);
    any_split([&](const Record& row, Separator separator) {
      const auto parsed = ItemHeader::parse(with_roles(row, roles_), separator);
      if (parsed) header = parsed;
      return parsed.has_value();
    });
    if (!header) return false;
    entries_.start_table(*header);
    // Under "item" or "item,rating", a title needs no quotes.
    const bool is_rated_item = !entries_.is_list() && header->width == 2 && header->rating == 1U;
    if (header->width > 1 && !is_rated_item) header_ = header;
    return true;
  }

  /// Throws if the line starts with an item, and what follows could be read in several ways.
  void refuse_other_columns(const Record& row, Separator separator) {
    const bool lacks_number = !entries_.is_list() && row.width() == 2 && is_placeholder(row[1]);
    if (!is_id(row[0]) && (!lacks_number || named(row[0]).empty())) return;
    if (separator == Separator::spaces && !std::ranges::all_of(row.fields, is_number)) return;
    const bool is_clear =
        entries_.is_list()
            ? is_one_line_ || (!is_id(row[1]) && !is_number(row[1]))
            : is_number(row[row.width() - 1]) &&
                  (row.width() == 2 || !named(before_last_field(text(), row)).empty());
    if (is_clear) return;
    row.fail(fmt::format(
        "{} is not {}. If the file has other columns, name them in a header, such as user,item{}",
        excerpt(text()), entries_.is_list() ? "one item" : "an item and a rating",
        entries_.is_list() ? "" : ",rating"));
  }

  /// "Toy Story 2" and "Heat, 1995" are titles; "Toy Story, 2" is rated.
  bool take_rated(const Record& row, Separator separator, bool is_title) {
    const std::size_t last = row.width() - 1;
    const std::optional<float> rating = parse_value(row[last]);
    if (!rating || (is_title && (separator == Separator::spaces || *rating >= 1000))) return false;
    const std::string_view name = before_last_field(text(), row);
    if (separator == Separator::spaces && !is_id(name)) {
      if (named(name).empty()) return false;
      const bool is_set_apart =
          text().starts_with('"') || name.find_last_of("):=-") == name.size() - 1;
      if (!is_set_apart && row[last].find('.') == std::string_view::npos) {
        row.fail(
            fmt::format("{} may be a title that the model lacks, or {} rated {}. Put a comma "
                        "before a rating, and brackets around a year",
                        excerpt(text()), excerpt(name), row[last]));
      }
    }
    add(name, read_value(row, last));
    return true;
  }

  /// An id and its description, or a file's one line of ids.
  bool take_listed(const Record& row, Separator separator) {
    const auto is_known = [&](std::string_view field) { return is_id(field); };
    const bool is_prose = separator == Separator::spaces &&
                          !std::ranges::all_of(row.fields, is_known) &&
                          !std::ranges::all_of(row.fields, is_number);
    if (is_prose) return false;
    if (!is_id(row[0])) entries_.check_spelling(*line_, row[0]);
    if (std::ranges::none_of(row.fields, is_known)) return false;
    if (!is_one_line_ && !is_id(row[0])) return false;
    for (const std::string_view field :
         std::span(row.fields).first(is_one_line_ ? row.width() : 1)) {
      if (!field.empty()) add(field);
    }
    return true;
  }

  const FittedModel& model_;
  const ColumnRoles& roles_;
  RequestEntries entries_;
  Records records_;
  const Record* line_ = nullptr;
  bool is_one_line_ = false;
  std::optional<ItemHeader> header_;
};

}  // namespace

RequestEntries read_item_file(const std::filesystem::path& path, const Model& model,
                              RequestEntries::Kind kind, const std::string& encoding,
                              const ColumnRoles& roles, const Context& context) {
  return ItemFileReader(model, kind, path, encoding, roles, context).entries();
}

HistoryFile read_history(const std::filesystem::path& path, const Model& model,
                         const std::string& encoding, const Context& context) {
  auto [users, unknown] =
      read_item_file(path, model, RequestEntries::Kind::history, encoding, {}, context).histories();
  return {users.empty() ? History() : std::move(users.front().events), std::move(unknown)};
}

HistoriesFile read_histories(const std::filesystem::path& path, const Model& model,
                             const std::string& encoding, const Context& context) {
  return read_item_file(path, model, RequestEntries::Kind::histories, encoding, {}, context)
      .histories();
}

ItemsFile read_items(const std::filesystem::path& path, const Model& model,
                     const std::string& encoding, const Context& context) {
  return read_item_file(path, model, RequestEntries::Kind::list, encoding, {}, context).items();
}

}  // namespace sparserec
