// Histories and lists of items. Titles hold commas, spaces and numbers, so no separator can be
// chosen for the whole file: each line is split in the way that names one of the model's items.
#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "base/fail.hpp"
#include "data/id_table.hpp"
#include "data/lookalikes.hpp"
#include "io/tables/column_names.hpp"
#include "io/tables/dates.hpp"
#include "io/tables/fields.hpp"
#include "io/tables/item_header.hpp"
#include "io/tables/text_table.hpp"
#include "io/titles.hpp"
#include "recommend/fitted_model.hpp"
#include "sparserec/requests.hpp"

namespace sparserec {
namespace {

constexpr std::uint64_t most_lines = 10'000'000;
constexpr std::size_t most_suggestions = 10;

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
  enum class Kind { history, list };

  ItemFileReader(const Model& model, Kind kind, bool has_many_users = false)
      : model_(model.fitted()),
        kind_(kind),
        has_many_users_(has_many_users),
        names_(model_.items(), model_.titles(), model_.catalogue().popularity) {}

  HistoryFile read(const Location& file, const std::string& encoding, const Context& context) {
    TextTable table(file, {.encoding = encoding, .separator = Separator::none}, context);
    is_one_line_ = table.sample().size() == 1;
    table.for_each([&](const Record& line) {
      if (line.line > most_lines) line.fail(fmt::format("the limit is {} lines", most_lines));
      line_ = &line;
      if (text().find_first_not_of(",;|\t\" ") == std::string_view::npos) return;
      header_ ? read_row(*header_) : read_line();
    });
    if (starts_with_users_ && !starts_with_row_numbers_) refuse_users(table.name(), 0);
    if (has_titles_) refuse_titles_taken_for_ids(table.name());
    read_times(table.name(), context);
    return std::move(file_);
  }

  ItemsByUser& by_user() { return by_user_; }

  /// What read() gave, for each user.
  std::vector<UserEvents> share_out(History history) {
    if (users_.empty()) return {{"", std::move(history)}};
    for (std::size_t i = 0; i < history.size(); ++i)
      users_[owners_[i]].events.push_back(std::move(history[i]));
    return std::move(users_);
  }

 private:
  std::string_view text() const { return (*line_)[0]; }
  bool is_id(std::string_view name) const {
    return find_as_written(model_.items(), name).has_value();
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

  void read_row(const ItemHeader& header) {
    const Record& row = split(header.separator);
    if (row.width() > header.width) {
      row.fail("this row has more fields than the header. A title that holds commas needs quotes");
    }
    std::string name(row.id(header.item, "item"));
    const bool lacks_year = !is_id(name) && !name.ends_with(')');
    if (lacks_year && header.year && !row[*header.year].empty()) {
      name += fmt::format(" ({})", row[*header.year]);
    }
    if (kind_ == Kind::list && !header.user) watch_for_users(row, header.item);
    if (kind_ == Kind::list) return add_listed(name, header.user ? row[*header.user] : "");
    const Index owner = header.user ? number_of_user(row, *header.user) : 0;
    for (const std::size_t field : header.unexplained) {
      if (header.rating || !is_number(row[field])) continue;
      row.fail(field, "no column is named as the rating. Name this one 'rating', or remove it");
    }
    const bool has_rating = header.rating && !row[*header.rating].empty();
    add(name, has_rating ? std::optional(read_value(row, *header.rating)) : std::nullopt);
    owners_.resize(file_.history.size(), owner);
    if (header.time && times_.size() < file_.history.size())
      times_.emplace_back(row.line, row[*header.time]);
  }

  Index number_of_user(const Record& row, std::size_t field) {
    const std::optional<Index> known = find_as_written(model_.users(), row[field]);
    const std::string_view user = known ? model_.users()[*known] : row[field];
    const Index number = user_numbers_.insert(user);
    if (number == users_.size()) users_.push_back({std::string(user)});
    if (number > 0 && !has_many_users_)
      row.fail(field, "a second user. A history is one user's: keep only their rows");
    return number;
  }

  void read_times(const std::string& source, const Context& context) {
    DateFormats formats;
    for (const auto& [line, text] : times_) formats.narrow(text);
    DateReader dates = formats.reader();
    for (std::size_t i = 0; i < times_.size(); ++i) {
      const auto& [line, text] = times_[i];
      file_.history[i].time = dates.read(text);
      if (file_.history[i].time && !formats.is_ambiguous()) continue;
      return drop_times(
          fmt::format("{}, line {}: {} {}", source, line, excerpt(text),
                      formats.is_ambiguous() ? "fits more than one order of day and month"
                                             : "is not a time"),
          context);
    }
  }

  /// The order of the lines then stands in for the times, unless it would have to settle a repeat.
  void drop_times(const std::string& cause, const Context& context) {
    std::set<std::pair<Index, std::string_view>> pairs;
    for (std::size_t i = 0; i < file_.history.size(); ++i) {
      Interaction& entry = file_.history[i];
      entry.time.reset();
      if (!pairs.emplace(owners_[i], entry.item).second &&
          model_.catalogue().interpretation.is_explicit()) {
        fail(ErrorCode::bad_data,
             "{}, and {} is rated twice. Write every time as 2024-01-31, or remove their column",
             cause, excerpt(entry.item));
      }
    }
    context.notify(cause + ", so the lines are taken as oldest first");
  }

  /// Users under a name that we do not know would each get the lists of all. A number may match a
  /// user by chance, so numbers count only in a first column that is all users and no row numbers.
  void watch_for_users(const Record& row, std::size_t item_field) {
    const auto is_user = [&](std::size_t field) {
      return field != item_field && model_.users().find(row[field]);
    };
    for (std::size_t field = 0; field < row.width(); ++field) {
      if (is_user(field) && !is_number(row[field])) refuse_users(row.source, field);
    }
    const double step = parse_value(row[0]).value_or(-1) - 1.0 * rows_++;
    starts_with_row_numbers_ &= step == 0 || step == 1;
    starts_with_users_ &= is_user(0);
  }

  [[noreturn]] static void refuse_users(std::string_view source, std::size_t field) {
    fail(ErrorCode::bad_data,
         "{}: column {} holds users. Name it 'user' if each row is for one user, or else remove it",
         source, field + 1);
  }

  void add_listed(std::string_view name, std::string_view user) {
    if (!file_.history.empty() && user.empty() != by_user_.empty())
      line_->fail("some rows name a user, and others do not. Name one in every row");
    const std::size_t known = file_.history.size();
    add(name);
    if (user.empty()) return;
    if (const std::optional<Index> index = find_as_written(model_.users(), user))
      user = model_.users()[*index];
    on_this_line([&] { refuse_lookalike(model_.users(), user, "user"); });
    std::vector<std::string>& items = by_user_[std::string(user)];
    if (file_.history.size() > known) items.push_back(file_.history.back().item);
  }

  void on_this_line(FunctionRef<void()> check) const {
    try {
      check();
    } catch (const Error& error) {
      line_->fail(error.message().marked());
    }
  }

  void read_line() {
    if (is_id(text())) return add(text());
    const std::vector<Index> items = names_.named(text());
    if (items.empty() && (take_header() || leading_comments({line_, 1}) == 1)) return;
    const bool is_exact = !items.empty() && model_.title(items.front()) == text();
    const auto take = [&](const Record& row, Separator separator) {
      if (row.width() == 1) {
        add(row[0]);
        return true;
      }
      if (items.empty()) refuse_other_columns(row, separator);
      if (kind_ == Kind::list) return items.empty() && take_listed(row, separator);
      return take_rated(row, separator, !items.empty());
    };
    if (is_exact || !any_split(take)) add(text());
  }

  bool take_header() {
    if (!file_.history.empty() || line_->line > most_title_rows) return false;
    std::optional<ItemHeader> header = ItemHeader::parse(*line_, Separator::none);
    any_split([&](const Record& row, Separator separator) {
      const auto parsed = ItemHeader::parse(row, separator);
      if (parsed) header = parsed;
      return parsed.has_value();
    });
    if (!header) return false;
    file_.unknown.clear();  // They were titles above the header.
    // Under "item" or "item,rating", a title needs no quotes.
    const bool is_rated_item = kind_ == Kind::history && header->width == 2 && header->rating == 1U;
    if (header->width > 1 && !is_rated_item) header_ = header;
    return true;
  }

  /// Throws if the line starts with an item, and what follows could be read in several ways.
  void refuse_other_columns(const Record& row, Separator separator) {
    const bool lacks_number = kind_ == Kind::history && row.width() == 2 && is_placeholder(row[1]);
    if (!is_id(row[0]) && (!lacks_number || names_.named(row[0]).empty())) return;
    if (separator == Separator::spaces && !std::ranges::all_of(row.fields, is_number)) return;
    const bool is_clear =
        kind_ == Kind::list
            ? is_one_line_ || (!is_id(row[1]) && !is_number(row[1]))
            : is_number(row[row.width() - 1]) &&
                  (row.width() == 2 || !names_.named(before_last_field(text(), row)).empty());
    if (is_clear) return;
    row.fail(fmt::format(
        "{} is not {}. If the file has other columns, name them in a header, such as user,item{}",
        excerpt(text()), kind_ == Kind::list ? "one item" : "an item and a rating",
        kind_ == Kind::list ? "" : ",rating"));
  }

  /// "Toy Story 2" and "Heat, 1995" are titles; "Toy Story, 2" is rated.
  bool take_rated(const Record& row, Separator separator, bool is_title) {
    const std::size_t last = row.width() - 1;
    const std::optional<float> rating = parse_value(row[last]);
    if (!rating || (is_title && (separator == Separator::spaces || *rating >= 1000))) return false;
    const std::string_view name = before_last_field(text(), row);
    if (separator == Separator::spaces && !is_id(name)) {
      if (names_.named(name).empty()) return false;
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
    if (!is_id(row[0])) on_this_line([&] { refuse_lookalike(model_.items(), row[0], "item"); });
    if (std::ranges::none_of(row.fields, is_known)) return false;
    if (!is_one_line_ && !is_id(row[0])) return false;
    for (const std::string_view field :
         std::span(row.fields).first(is_one_line_ ? row.width() : 1)) {
      if (!field.empty()) add(field);
    }
    return true;
  }

  void add(std::string_view name, std::optional<float> rating = {}) {
    const std::vector<Index> items = names_.named(name);
    if (items.size() > 1) line_->fail(names_.ambiguous_message(name, items));
    if (items.empty()) {
      if (kind_ == Kind::list)
        on_this_line([&] { refuse_lookalike(model_.items(), name, "item"); });
      const std::string problem = file_.unknown.size() < most_suggestions
                                      ? names_.unknown_message(name)
                                      : "no item is called " + excerpt(name);
      file_.unknown.push_back(fmt::format("{}, line {}: {}", line_->source, line_->line, problem));
      return;
    }
    on_this_line([&] { model_.history_value(name, rating); });
    file_.history.push_back({std::string(model_.items()[items.front()]), rating});
    if (is_id(name)) {
      lines_of_ids_.emplace_back(line_->line, items.front());
    } else {
      has_titles_ = true;
    }
  }

  /// Among titles, "300" may well be the film, though another has that id.
  void refuse_titles_taken_for_ids(const std::string& source) {
    for (const auto& [line, item] : lines_of_ids_) {
      const std::string_view id = model_.items()[item];
      const std::vector<Index> titled = names_.titled(id);
      if (titled.empty() || std::ranges::count(titled, item) > 0) continue;
      fail(ErrorCode::bad_data, "{}, line {}: {} may be {} or {}. Give the whole title", source,
           line, excerpt(id), names_.describe(item), names_.describe(titled.front()));
    }
  }

  const FittedModel& model_;
  Kind kind_;
  bool has_many_users_;
  ItemNames names_;
  Records records_;
  const Record* line_ = nullptr;
  bool is_one_line_ = false;
  std::optional<ItemHeader> header_;
  IdTable user_numbers_;
  std::vector<UserEvents> users_;  // By those numbers.
  std::vector<Index> owners_;      // For each entry of a table's history.
  std::vector<std::pair<std::uint64_t, Index>> lines_of_ids_;
  bool has_titles_ = false;
  std::size_t rows_ = 0;
  bool starts_with_users_ = true;
  bool starts_with_row_numbers_ = true;
  std::vector<std::pair<std::uint64_t, std::string>> times_;  // Of the history, with their lines.
  HistoryFile file_;
  ItemsByUser by_user_;
};

}  // namespace

HistoryFile read_history(const std::filesystem::path& path, const Model& model,
                         const std::string& encoding, const Context& context) {
  return ItemFileReader(model, ItemFileReader::Kind::history).read(path, encoding, context);
}

HistoriesFile read_histories(const std::filesystem::path& path, const Model& model,
                             const std::string& encoding, const Context& context) {
  ItemFileReader reader(model, ItemFileReader::Kind::history, true);
  HistoryFile file = reader.read(path, encoding, context);
  std::vector<UserEvents> users = reader.share_out(std::move(file.history));
  const auto guests = std::ranges::find(users, "", &UserEvents::user);
  if (users.size() > 1 && guests != users.end()) {
    context.notify(fmt::format("rows of {} that name no user are left out: {}",
                               Location(path).name(), guests->events.size()));
    users.erase(guests);
  }
  return {std::move(users), std::move(file.unknown)};
}

ItemsFile read_items(const std::filesystem::path& path, const Model& model,
                     const std::string& encoding, const Context& context) {
  ItemFileReader reader(model, ItemFileReader::Kind::list);
  HistoryFile file = reader.read(path, encoding, context);
  if (file.history.empty() && !file.unknown.empty()) {
    fail(ErrorCode::bad_data, "{} names no item that the model has, such as {}. {}",
         Location(path).name(), excerpt(model.fitted().items()[0]), file.unknown.front());
  }
  ItemsFile list{.unknown = std::move(file.unknown)};
  if (!reader.by_user().empty()) list.by_user = std::move(reader.by_user());
  for (Interaction& entry : file.history) list.items.push_back(std::move(entry.item));
  return list;
}

}  // namespace sparserec
