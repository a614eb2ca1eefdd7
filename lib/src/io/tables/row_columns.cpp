#include "io/tables/row_columns.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/fail.hpp"
#include "base/loops.hpp"
#include "base/strings.hpp"
#include "io/tables/column_choices.hpp"
#include "io/tables/fields.hpp"
#include "io/tables/row_rules.hpp"

namespace sparserec {
namespace {

std::optional<std::size_t>& field_of(RowColumns& columns, Role role) {
  if (role == Role::user) return columns.user;
  if (role == Role::item) return columns.item;
  if (role == Role::event) return columns.event;
  return role == Role::time ? columns.time : columns.value;
}

void assign(RowColumns& columns, Role role, std::size_t field) {
  field_of(columns, role) = field;
  columns.is_count |= role == Role::count;
}

std::size_t resolve(const Choice& choice, const Record* header, const Record& first,
                    std::size_t width) {
  const auto field = find_column(choice.is_by_position ? nullptr : header, choice.column);
  if (!field || *field >= width) {
    first.fail(fmt::format("⟦columns⟧ asks for column '{}', but the {} columns here are {}",
                           choice.column, width, list_fields(first)));
  }
  const auto namesake = find_column(header, name_of(choice.role));
  if (choice.is_by_position && namesake && namesake != field) {
    first.fail(
        fmt::format("⟦columns⟧ puts the {0} in column {1}, and the header in column {2}. Say which "
                    "you mean, as in ⟦columns={0}={2}⟧",
                    name_of(choice.role), *field + 1, *namesake + 1));
  }
  return *field;
}

/// The unused field whose name tells the role most surely.
std::optional<std::size_t> find_named(const Record& header, Role role, const RowColumns& columns) {
  const std::vector<std::size_t> best =
      find_role(header, role, [&](std::size_t field) { return !columns.is_used(field); });
  if (best.size() > 1) {
    header.fail(fmt::format("both {} and {} could be the {}. Choose {} or {}",
                            excerpt(header[best[0]]), excerpt(header[best[1]]), name_of(role),
                            columns.with(role, std::to_string(best[0] + 1)),
                            columns.with(role, std::to_string(best[1] + 1))));
  }
  return best.empty() ? std::nullopt : std::optional(best.front());
}

std::vector<std::size_t> unused_fields(const RowColumns& columns, const Record* header) {
  return indices_where(columns.width, [&](std::size_t field) {
    const bool is_unnamed = header != nullptr && (*header)[field].empty();
    return !columns.is_used(field) && !is_unnamed;
  });
}

/// The unused field whose name or values say most surely that it holds the types of event.
std::optional<std::size_t> find_event_column(const ProfiledSample& sample,
                                             const RowColumns& columns,
                                             const EventWeights& weights) {
  std::optional<std::size_t> best;
  int best_evidence = 0;
  for (const std::size_t field : unused_fields(columns, sample.header)) {
    const Profile& profile = sample.columns[field];
    if (profile.kind != Profile::Kind::label && profile.kind != Profile::Kind::number) continue;
    const auto named = sample.header != nullptr ? role_of((*sample.header)[field]) : std::nullopt;
    const auto is_listed = [&](const Record& row) { return weights.names(row[field]); };
    const int evidence =
        (named && named->role == Role::event ? 2 + named->certainty : 0) +
        (profile.holds_events() ? 1 : 0) +
        (profile.numbers == 0 && std::ranges::any_of(sample.rows, is_listed) ? 8 : 0);
    if (evidence <= best_evidence) continue;
    best = field;
    best_evidence = evidence;
  }
  return best;
}

/// A header that names one id and has one more column leaves no choice for the other.
void complete_ids(RowColumns& columns, const Record& header) {
  const std::vector<std::size_t> unused = unused_fields(columns, &header);
  if (unused.size() == 1 && columns.user.has_value() != columns.item.has_value()) {
    (columns.user ? columns.item : columns.user) = unused.front();
  }
}

/// Reading on without a value column would lose the ratings, if they are under an unknown name.
void refuse_unknown_numbers(const RowColumns& columns, const ProfiledSample& sample) {
  const Record& header = *sample.header;
  std::vector<std::size_t> fields = unused_fields(columns, &header);
  std::erase_if(fields, [&](std::size_t field) {
    const Profile& profile = sample.columns[field];
    return profile.numbers == 0 || 2 * profile.numbers < sample.rows.size() ||
           profile.holds_times() || profile.kind == Profile::Kind::counter ||
           names_other_number(header[field]);
  });
  if (fields.empty()) return;
  const Record names{mapped(fields, [&](std::size_t field) { return header[field]; })};
  const std::string column = fields.size() == 1 ? std::to_string(fields.front() + 1) : "NAME";
  header.fail(
      fmt::format("no column is named as the rating, and there are numbers in {}. Give {} if "
                  "they are ratings, {} if they are counts, or {} if they are neither",
                  list_fields(names), columns.with(Role::rating, column),
                  columns.with(Role::count, column), columns.with(Role::rating, "-")));
}

/// Reading on would take each "no" or "dislike" in the only other column for a positive.
void refuse_verdicts(const RowColumns& columns, const Record& header, Sample rows) {
  constexpr std::array<std::string_view, 8> refusals{"false", "no",   "dislike",  "disliked",
                                                     "bad",   "down", "negative", "hate"};
  const std::vector<std::size_t> unused = unused_fields(columns, &header);
  if (unused.size() != 1) return;
  const std::size_t field = unused.front();
  for (const Record& row : rows) {
    if (std::ranges::find(refusals, ascii_lower(row[field])) == refusals.end()) continue;
    row.fail(field,
             fmt::format(
                 "{} is {}, and no column is named as the rating. If this is one, write it as "
                 "numbers, such as 1 and 0. If every row is a positive, give ⟦feedback=implicit⟧",
                 excerpt(header[field]), excerpt(row[field])));
  }
}

void choose_by_position(RowColumns& columns, const ProfiledSample& sample,
                        FunctionRef<bool(Role)> is_open) {
  if (!columns.user && !columns.item && !columns.is_used(0) && !columns.is_used(1)) {
    columns.user = 0;
    columns.item = 1;
    if (columns.width >= 3 && !columns.is_used(2)) {
      const Role role = columns.width == 3 && holds_times(sample, 2) ? Role::time : Role::rating;
      if (is_open(role)) assign(columns, role, 2);
    }
    const auto may_be_time = [](const Record& row) { return is_number(row[3].substr(0, 1)); };
    if (columns.width >= 4 && is_open(Role::time) && !columns.is_used(3) &&
        (holds_times(sample, 3) || std::ranges::any_of(sample.rows, may_be_time))) {
      columns.time = 3;
    }
  }
  if (!columns.user || !columns.item) {
    fail(ErrorCode::invalid_argument, "⟦columns⟧ must give both the user and the item");
  }
}

void choose_by_name(RowColumns& columns, const ProfiledSample& sample,
                    FunctionRef<bool(Role)> is_open) {
  for (const Role role : {Role::user, Role::item, Role::rating, Role::count, Role::time}) {
    if (!is_open(role)) continue;
    if (const auto field = find_named(*sample.header, role, columns)) assign(columns, role, *field);
  }
  complete_ids(columns, *sample.header);
}

/// Joins a date and a time of day that stand in two columns.
void find_clock(RowColumns& columns, const ProfiledSample& sample) {
  const auto find = [&](const auto& suits) {
    const std::vector<std::size_t> fields = unused_fields(columns, sample.header);
    const auto found = std::ranges::find_if(fields, suits);
    return found == fields.end() ? std::nullopt : std::optional(*found);
  };
  const auto is = [&](std::size_t field, Profile::Kind kind) {
    return sample.columns[field].kind == kind;
  };
  const auto is_named = [&](std::size_t field) {
    return sample.header != nullptr && names_role((*sample.header)[field], Role::time);
  };
  if (!columns.time) return;
  if (is(*columns.time, Profile::Kind::clock)) {
    const auto date =
        find([&](std::size_t field) { return is(field, Profile::Kind::date) && is_named(field); });
    if (date) columns.clock = std::exchange(columns.time, date);
  } else if (is(*columns.time, Profile::Kind::date)) {
    const auto has_clock = [&](const Record& row) { return row[*columns.time].find(':') != npos; };
    if (std::ranges::any_of(sample.rows, has_clock)) return;
    columns.clock = find([&](std::size_t field) {
      return is(field, Profile::Kind::clock) &&
             (sample.header != nullptr ? is_named(field) : field == *columns.time + 1);
    });
  }
}

/// `is_value_guessed` says that only its name made a column the value.
void choose_event(RowColumns& columns, const ProfiledSample& sample, bool is_value_guessed,
                  const ReadOptions& options) {
  // "clicked", as true or false, says what kind of row it is.
  if (is_value_guessed && columns.is_count && sample.columns[*columns.value].is_yes_or_no) {
    columns.event = std::exchange(columns.value, std::nullopt);
    columns.is_count = false;
    return;
  }
  // Rows that each have a rating need no type to tell what they mean. A mere "value" is none.
  const bool is_vague = columns.value && sample.header != nullptr &&
                        plain_column_name((*sample.header)[*columns.value]).ends_with("value");
  const bool has_ratings = columns.value && !columns.is_count && !is_vague &&
                           sample.columns[*columns.value].distinct > 1;
  if (has_ratings && options.events.empty()) return;
  columns.event = find_event_column(sample, columns, EventWeights(options.events));
  columns.is_count |= columns.event && is_vague && is_value_guessed;
}

void require_ids(RowColumns& columns, const Record& header, const ReadOptions& options) {
  complete_ids(columns, header);
  if (columns.user && columns.item) return;
  const bool may_be_sheet = options.columns.empty() && header.line > 0;
  header.fail(fmt::format(
      "the header ({}) does not name the {}. Give ⟦columns⟧, as in user=NAME,item=NAME{}",
      list_fields(header), columns.user ? "item" : "user",
      may_be_sheet ? "; or ⟦layout=sheet⟧ if the columns are items" : ""));
}

void take_choices(RowColumns& columns, std::span<const Choice> choices,
                  const ProfiledSample& sample, const ReadOptions& options) {
  for (const Choice& choice : choices) {
    if (choice.column.empty()) continue;
    const std::size_t field = resolve(choice, sample.header, sample.top(), columns.width);
    if (field_of(columns, choice.role) || columns.is_used(field)) {
      fail(ErrorCode::invalid_argument, "⟦columns={}⟧ repeats a role or a column", options.columns);
    }
    assign(columns, choice.role, field);
    if (choice.is_as_is) columns.as_is.push_back(field);
    if (sample.header != nullptr && choice.role == Role::rating) {
      columns.is_count = names_role((*sample.header)[field], Role::count);
    }
  }
}

}  // namespace

std::string RowColumns::in_full() const {
  std::vector<std::string> all;
  const auto add = [&](Role role, std::optional<std::size_t> field) {
    all.push_back(fmt::format("{}={}{}", name_of(role), field ? std::to_string(*field + 1) : "-",
                              std::ranges::count(as_is, field) > 0 ? as_is_suffix : ""));
  };
  add(Role::user, user);
  add(Role::item, item);
  add(value_role(), value);
  add(Role::time, time);
  if (event) add(Role::event, event);
  return join(all, ",");
}

std::string RowColumns::with(Role role, std::string_view column) const {
  return amended_columns(terms, role, column);
}

std::vector<FieldUse> RowColumns::uses(FieldUse of_time) const {
  std::vector<FieldUse> all(width, FieldUse::none);
  all[*user] = all[*item] = FieldUse::id;
  if (value) all[*value] = FieldUse::number;
  if (time) all[*time] = of_time;
  if (event) all[*event] = FieldUse::id;
  if (clock) all[*clock] = FieldUse::text;
  return all;
}

RowColumns choose_columns(const ProfiledSample& sample, const ReadOptions& options) {
  const std::vector<Choice> choices = parse_choices(options.columns);
  // A plain list says all there is; "role=column" leaves the other roles to be found.
  const bool is_complete = !choices.empty() && options.columns.find('=') == npos;
  RowColumns columns{.width = sample.columns.size(), .terms = is_complete ? "" : options.columns};
  take_choices(columns, choices, sample, options);
  const auto is_open = [&](Role role) {
    const auto settles = [&](const Choice& choice) { return share_a_column(choice.role, role); };
    return !is_complete && std::ranges::none_of(choices, settles) && !field_of(columns, role);
  };
  const bool is_value_open = is_open(Role::rating);
  const bool is_time_open = is_open(Role::time);
  (sample.header != nullptr ? choose_by_name : choose_by_position)(columns, sample, is_open);
  if (options.events.empty() ? is_open(Role::event) : !columns.event)
    choose_event(columns, sample, is_value_open && columns.value, options);
  find_clock(columns, sample);
  if (sample.header != nullptr) {
    require_ids(columns, *sample.header, options);
    const auto lacks_time = [&](const Record& row) { return row[*columns.time].empty(); };
    if (is_time_open && columns.time && std::ranges::all_of(sample.rows, lacks_time))
      columns.time.reset();
    if (is_open(Role::rating) && options.values.feedback != Feedback::implicit &&
        !(columns.event && !options.events.empty())) {
      if (!columns.event) refuse_verdicts(columns, *sample.header, sample.rows);
      refuse_unknown_numbers(columns, sample);
    }
  }
  if (sample.header == nullptr || is_complete) columns.terms = columns.in_full();
  return columns;
}

bool holds_times(const ProfiledSample& sample, std::size_t field) {
  constexpr Time earliest_sure = 100'000'000;  // In 1973.
  const auto is_late = [&](const Record& row) { return parse_time(row[field]) >= earliest_sure; };
  return sample.columns[field].holds_times() ||
         (!sample.rows.empty() && std::ranges::all_of(sample.rows, is_late));
}

std::string describe(const RowColumns& columns, const ProfiledSample& sample) {
  constexpr std::size_t most_names = 8;
  std::string text =
      fmt::format("user = {}, item = {}", sample.name(*columns.user), sample.name(*columns.item));
  if (columns.value) text += ", value = " + sample.name(*columns.value);
  if (columns.time) text += ", time = " + sample.name(*columns.time);
  if (columns.clock) text += " with " + sample.name(*columns.clock);
  if (columns.event) text += ", event = " + sample.name(*columns.event);
  const std::vector<std::size_t> unused = unused_fields(columns, sample.header);
  for (std::size_t i = 0; i < std::min(unused.size(), most_names); ++i) {
    text += (i == 0 ? "; not used: " : ", ") + sample.name(unused[i]);
  }
  return unused.size() > most_names ? text + " and more" : text;
}

}  // namespace sparserec
