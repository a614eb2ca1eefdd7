#include "io/request_entries.hpp"

#include <algorithm>
#include <set>

#include "base/fail.hpp"
#include "data/lookalikes.hpp"
#include "io/tables/dates.hpp"
#include "io/tables/fields.hpp"

namespace sparserec {
namespace {

constexpr std::size_t most_suggestions = 10;

void on_line(const Record& line, FunctionRef<void()> check) {
  try {
    check();
  } catch (const Error& error) {
    line.fail(error.message().marked());
  }
}

std::string_view stored_event_weights(const FittedModel& model) {
  return model.arrays().contains("event_weights") ? model.arrays().text("event_weights") : "";
}

}  // namespace

RequestEntries::RequestEntries(const FittedModel& model, Kind kind, std::string source,
                               const Context& context)
    : model_(model),
      kind_(kind),
      source_(std::move(source)),
      context_(context),
      names_(model.items(), model.titles(), model.catalogue().popularity),
      event_weights_(stored_event_weights(model)) {}

bool RequestEntries::is_id(std::string_view name) const {
  return find_as_written(model_.items(), name).has_value();
}

void RequestEntries::check_spelling(const Record& line, std::string_view item) const {
  on_line(line, [&] { refuse_lookalike(model_.items(), item, "item"); });
}

void RequestEntries::add(const Record& line, std::string_view name, std::optional<float> rating) {
  const bool is_an_id = is_id(name);
  const std::vector<Index> items =
      takes_titles_ || is_an_id ? names_.named(name) : std::vector<Index>();
  if (items.size() > 1) line.fail(names_.ambiguous_message(name, items));
  if (items.empty()) {
    if (is_list() || users_.size() > 1) check_spelling(line, name);
    const std::string problem = takes_titles_ && unknown_.size() < most_suggestions
                                    ? names_.unknown_message(name)
                                    : "no item is called " + excerpt(name);
    unknown_.push_back(fmt::format("{}, {} {}: {}", source_, line.unit, line.line, problem));
    return;
  }
  on_line(line, [&] { model_.history_value(name, rating); });
  history_.push_back({std::string(model_.items()[items.front()]), rating});
  if (is_an_id) {
    lines_of_ids_.emplace_back(line.line, items.front());
  } else {
    has_titles_ = true;
  }
}

void RequestEntries::start_table(const ItemHeader& header) {
  unknown_.clear();
  has_user_column_ = header.user.has_value();
  if (header.event && !is_list() && event_weights_.named().empty())
    context_.notify("every row of " + source_ + " counts, whatever its type of event");
}

void RequestEntries::add_row(const ItemHeader& header, const Record& row) {
  if (row.width() > header.width)
    row.fail("this row has more fields than the header. A title that holds commas needs quotes");
  std::string name(row.id(header.item, "item"));
  const bool lacks_year = takes_titles_ && !is_id(name) && !name.ends_with(')');
  if (lacks_year && header.year && !row[*header.year].empty())
    name += fmt::format(" ({})", row[*header.year]);
  if (!is_list()) return add_event(header, row, name);
  if (!header.user) watch_for_users(row, header.item);
  add_listed(row, name, header.user ? row[*header.user] : "");
}

void RequestEntries::add_event(const ItemHeader& header, const Record& row, std::string_view name) {
  const Index owner = header.user ? number_of_user(row, *header.user) : 0;
  if (!header.user && !has_several_first_cells_ && std::ranges::count(header.unexplained, 0) > 0)
    has_several_first_cells_ = first_cells_.insert(row[0]) > 0;
  for (const std::size_t field : header.unexplained) {
    if (header.rating || !is_number(row[field])) continue;
    row.fail(field, "no column is named as the rating. Name this one 'rating', or remove it");
  }
  std::optional<float> value;
  if (header.rating && !row[*header.rating].empty()) value = read_value(row, *header.rating);
  const float weight = header.event ? event_weights_.of(row[*header.event]) : 1;
  const bool is_count = !model_.catalogue().interpretation.is_explicit();
  if (is_count && weight != 1) value = weight * value.value_or(1);
  if (weight == 0 || (is_count && value.value_or(1) < 0)) {
    ++(weight == 0 ? other_events_ : returns_);
    return;
  }
  add(row, name, value);
  owners_.resize(history_.size(), owner);
  if (header.time && times_.size() < history_.size())
    times_.emplace_back(row.line, row[*header.time]);
}

Index RequestEntries::number_of_user(const Record& row, std::size_t field) {
  const std::optional<Index> known = find_as_written(model_.users(), row[field]);
  const std::string_view user = known ? model_.users()[*known] : row[field];
  const Index number = user_numbers_.insert(user);
  if (number == users_.size()) users_.push_back({std::string(user)});
  if (number > 0 && kind_ == Kind::history)
    row.fail(field, "a second user. A history is one user's: keep only their rows");
  return number;
}

void RequestEntries::add_listed(const Record& row, std::string_view name, std::string_view user) {
  if (!history_.empty() && user.empty() != by_user_.empty())
    row.fail("some rows name a user, and others do not. Name one in every row");
  const std::size_t known = history_.size();
  add(row, name);
  if (user.empty()) return;
  if (const std::optional<Index> index = find_as_written(model_.users(), user))
    user = model_.users()[*index];
  on_line(row, [&] { refuse_lookalike(model_.users(), user, "user"); });
  std::vector<std::string>& items = by_user_[std::string(user)];
  if (history_.size() > known) items.push_back(history_.back().item);
}

// Users under a name that we do not know would each get the lists of all. A number may match a user
// by chance, so numbers count only in a first column that is all users and no row numbers.
void RequestEntries::watch_for_users(const Record& row, std::size_t item_field) {
  const auto is_user = [&](std::size_t field) {
    return field != item_field && model_.users().find(row[field]);
  };
  for (std::size_t field = 0; field < row.width(); ++field) {
    if (is_user(field) && !is_number(row[field])) refuse_users(field);
  }
  const double step = parse_value(row[0]).value_or(-1) - 1.0 * rows_++;
  starts_with_row_numbers_ &= step == 0 || step == 1;
  starts_with_users_ &= is_user(0);
}

void RequestEntries::refuse_users(std::size_t field) const {
  fail(ErrorCode::bad_data,
       "{}: column {} holds users. Name it 'user' if each row is for one user, or else remove it",
       source_, field + 1);
}

// Among titles, "300" may well be the film, though another has that id.
void RequestEntries::refuse_titles_taken_for_ids() {
  if (!has_titles_) return;
  for (const auto& [line, item] : lines_of_ids_) {
    const std::string_view id = model_.items()[item];
    const std::vector<Index> titled = names_.titled(id);
    if (titled.empty() || std::ranges::count(titled, item) > 0) continue;
    fail(ErrorCode::bad_data, "{}, line {}: {} may be {} or {}. Give the whole title", source_,
         line, excerpt(id), names_.describe(item), names_.describe(titled.front()));
  }
}

void RequestEntries::read_times() {
  if (times_.empty()) return;
  DateFormats formats;
  for (const auto& [line, text] : times_) formats.narrow(text);
  DateReader dates = formats.reader();
  for (std::size_t i = 0; i < times_.size(); ++i) {
    const auto& [line, text] = times_[i];
    history_[i].time = dates.read(text);
    if (history_[i].time && !formats.is_ambiguous()) continue;
    return drop_times(fmt::format(
        "{}, line {}: {} {}", source_, line, excerpt(text),
        formats.is_ambiguous() ? "fits more than one order of day and month" : "is not a time"));
  }
}

// The order of the lines then stands in for the times, unless it would have to settle a repeat.
void RequestEntries::drop_times(const std::string& cause) {
  std::set<std::pair<Index, std::string_view>> pairs;
  for (std::size_t i = 0; i < history_.size(); ++i) {
    history_[i].time.reset();
    if (!pairs.emplace(owners_[i], history_[i].item).second &&
        model_.catalogue().interpretation.is_explicit()) {
      fail(ErrorCode::bad_data,
           "{}, and {} is rated twice. Write every time as 2024-01-31, or remove their column",
           cause, excerpt(history_[i].item));
    }
  }
  context_.notify(cause + ", so the lines are taken as oldest first");
}

void RequestEntries::report(Offset rows, std::string_view what) const {
  if (rows > 0) context_.notify(fmt::format("{} left out of {}: {}", what, source_, rows));
}

HistoriesFile RequestEntries::histories() && {
  refuse_titles_taken_for_ids();
  read_times();
  report(returns_, "returns (negative counts)");
  report(other_events_, "rows whose type of event the model was not trained on,");
  if (has_several_first_cells_) {
    context_.notify(source_ +
                    " is taken as one history. If its first column holds users, name it 'user'");
  }
  if (!has_user_column_) return {{{"", std::move(history_)}}, std::move(unknown_)};

  for (std::size_t i = 0; i < history_.size(); ++i)
    users_[owners_[i]].events.push_back(std::move(history_[i]));
  const auto guests = std::ranges::find(users_, "", &UserEvents::user);
  if (users_.size() > 1 && guests != users_.end()) {
    report(guests->events.size(), "rows with no user (guests)");
    users_.erase(guests);
  }
  return {std::move(users_), std::move(unknown_)};
}

ItemsFile RequestEntries::items() && {
  if (starts_with_users_ && !starts_with_row_numbers_) refuse_users(0);
  refuse_titles_taken_for_ids();
  if (history_.empty() && !unknown_.empty()) {
    fail(ErrorCode::bad_data, "{} names no item that the model has, such as {}. {}", source_,
         excerpt(model_.items()[0]), unknown_.front());
  }
  ItemsFile list{.unknown = std::move(unknown_)};
  if (!by_user_.empty()) list.by_user = std::move(by_user_);
  for (Interaction& entry : history_) list.items.push_back(std::move(entry.item));
  return list;
}

}  // namespace sparserec
