#include "io/tables/row_columns.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "base/fail.hpp"
#include "base/loops.hpp"
#include "base/strings.hpp"
#include "io/tables/column_names.hpp"
#include "io/tables/fields.hpp"

namespace sparserec {
namespace {

constexpr std::array<std::string_view, 5> role_names{"user", "item", "rating", "count", "time"};

constexpr std::size_t most_names_shown = 8;

std::string_view name_of(Role role) { return role_names[static_cast<std::size_t>(role)]; }

std::optional<std::size_t>& field_of(RowColumns& columns, Role role) {
  if (role == Role::user) return columns.user;
  if (role == Role::item) return columns.item;
  return role == Role::time ? columns.time : columns.value;
}

void assign(RowColumns& columns, Role role, std::size_t field) {
  field_of(columns, role) = field;
  columns.is_count |= role == Role::count;
}

bool is_used(const RowColumns& columns, std::size_t field) {
  return columns.user == field || columns.item == field || columns.value == field ||
         columns.time == field;
}

std::string list_names(const Record& header) {
  std::vector<std::string> names;
  for (std::size_t field = 0; field < std::min(header.width(), most_names_shown); ++field) {
    names.push_back(excerpt(header[field]));
  }
  return join(names, ", ") + (header.width() > most_names_shown ? " and more" : "");
}

/// One term of ReadOptions::columns. With no column, the role is left out.
struct Choice {
  Role role;
  std::string column;
  bool is_by_position = false;
};

bool is_gap(std::string_view term) { return term.empty() || term == "-" || term == "_"; }

std::optional<Role> parse_role(std::string_view term) {
  const std::string word = ascii_lower(trim(term));
  if (word == "value") return Role::rating;
  if (word == "timestamp") return Role::time;
  const auto* const found = std::ranges::find(role_names, word);
  if (found == role_names.end()) return std::nullopt;
  return static_cast<Role>(found - role_names.begin());
}

/// "user=a,item=b"; or roles in the file's order; or the columns of user, item, value and time.
std::vector<Choice> parse_choices(const std::string& text) {
  std::vector<Choice> choices;
  if (text.empty()) return choices;
  const std::vector<std::string_view> terms = mapped(split_at(text, ','), trim);
  const bool are_roles = std::ranges::all_of(
      terms, [](std::string_view term) { return is_gap(term) || parse_role(term); });
  constexpr std::array usual_order{Role::user, Role::item, Role::rating, Role::time};
  for (std::size_t i = 0; i < terms.size(); ++i) {
    const std::size_t equals = terms[i].find('=');
    const std::optional<Role> role = parse_role(terms[i].substr(0, equals));
    const std::string_view column = trim(terms[i].substr(equals + 1));
    if (are_roles) {
      if (role) choices.push_back({*role, std::to_string(i + 1), true});
    } else if (equals != std::string_view::npos && role) {
      choices.push_back({*role, std::string(is_gap(column) ? "" : column)});
    } else if (text.find('=') == std::string::npos && i < usual_order.size()) {
      const bool is_count = usual_order[i] == Role::rating && names_role(column, Role::count);
      choices.push_back(
          {is_count ? Role::count : usual_order[i], std::string(is_gap(column) ? "" : column)});
    } else {
      fail(ErrorCode::invalid_argument,
           "⟦columns⟧: cannot use '{}'. The roles are user, item, rating, count and time: list "
           "them in the file's order (item,user,-,rating), or name columns (user=2,item=sku)",
           terms[i]);
    }
  }
  return choices;
}

std::size_t resolve(const Choice& choice, const Record* header, const Record& first,
                    std::size_t width) {
  const auto field = find_column(choice.is_by_position ? nullptr : header, choice.column);
  if (!field || *field >= width) {
    first.fail(fmt::format("⟦columns⟧ asks for column '{}', but the {} columns here are {}",
                           choice.column, width, list_names(first)));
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
      find_role(header, role, [&](std::size_t field) { return !is_used(columns, field); });
  if (best.size() > 1) {
    header.fail(fmt::format("both {0} and {1} could be the {2}. Choose, as in ⟦columns={2}={3}⟧",
                            excerpt(header[best[0]]), excerpt(header[best[1]]), name_of(role),
                            best[0] + 1));
  }
  return best.empty() ? std::nullopt : std::optional(best.front());
}

std::vector<std::size_t> unused_fields(const RowColumns& columns, const Record* header) {
  return indices_where(columns.width, [&](std::size_t field) {
    const bool is_unnamed = header != nullptr && (*header)[field].empty();
    return !is_used(columns, field) && !is_unnamed;
  });
}

/// A header that names one id and has one more column leaves no choice for the other.
void complete_ids(RowColumns& columns, const Record& header) {
  const std::vector<std::size_t> unused = unused_fields(columns, &header);
  if (unused.size() == 1 && columns.user.has_value() != columns.item.has_value()) {
    (columns.user ? columns.item : columns.user) = unused.front();
  }
  if (columns.user && columns.item) return;
  header.fail(
      fmt::format("the header ({}) does not name the {}. Give ⟦columns⟧, as in user,item,rating or "
                  "user=NAME,item=NAME,rating=NAME; or ⟦layout=sheet⟧ if the columns are items",
                  list_names(header), columns.user ? "item" : "user"));
}

/// Whether most of the field's values are numbers.
bool holds_numbers(Sample rows, std::size_t field) {
  const std::size_t numbers =
      std::ranges::count_if(rows, [&](const Record& row) { return is_number(row[field]); });
  return numbers > 0 && 2 * numbers >= rows.size();
}

/// Reading on without a value column would lose the ratings, if they are under an unknown name.
void refuse_unknown_numbers(const RowColumns& columns, const Record& header, Sample rows) {
  for (const std::size_t field : unused_fields(columns, &header)) {
    const std::string plain = plain_column_name(header[field]);
    if (!holds_numbers(rows, field) || plain.ends_with("id") || plain == "index") continue;
    header.fail(field,
                fmt::format("{0} holds numbers, and no column is named as the rating. Give "
                            "⟦columns=rating={1}⟧ or count={1}, or rating=- if there is none",
                            excerpt(header[field]), field + 1));
  }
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

void choose_by_position(RowColumns& columns, Sample rows, FunctionRef<bool(Role)> is_open) {
  if (!columns.user && !columns.item) {
    columns.user = 0;
    columns.item = 1;
    if (columns.width >= 3 && !is_used(columns, 2)) {
      const Role role = columns.width == 3 && holds_times(rows, 2) ? Role::time : Role::rating;
      if (is_open(role)) assign(columns, role, 2);
    }
    const auto may_be_time = [](const Record& row) { return is_number(row[3].substr(0, 1)); };
    if (columns.width >= 4 && is_open(Role::time) && !is_used(columns, 3) &&
        std::ranges::any_of(rows, may_be_time)) {
      columns.time = 3;
    }
  }
  if (!columns.user || !columns.item) {
    fail(ErrorCode::invalid_argument, "⟦columns⟧ must give both the user and the item");
  }
}

}  // namespace

std::optional<std::size_t> find_header(Sample sample, const ReadOptions& options) {
  if (options.header == false) return std::nullopt;
  const std::vector<Choice> choices = parse_choices(options.columns);
  for (std::size_t place = 0; place < std::min(sample.size(), most_title_rows); ++place) {
    const Record& row = sample[place];
    const auto has = [&](Role role) {
      const auto choice = std::ranges::find(choices, role, &Choice::role);
      if (choice != choices.end() && !is_number(choice->column)) {
        return find_column(&row, choice->column).has_value();
      }
      return find_role(row, role).has_value();
    };
    const bool is_too_narrow = row.width() < common_width(sample.subspan(place)).width;
    const bool is_remark = leading_comments({&row, 1}) == 1 &&
                           (is_too_narrow || row.width() > sample.back().fields.size());
    if (is_remark || std::ranges::any_of(row.fields, is_number)) continue;
    if (has(Role::user) && has(Role::item)) return place;
  }
  const std::size_t first = leading_comments(sample);
  if (first == sample.size()) return std::nullopt;
  const bool has_header =
      options.header || (sample[first].width() > 1 && is_header(sample.subspan(first)));
  return has_header ? std::optional(first) : std::nullopt;
}

RowColumns choose_columns(const Record* header, Sample rows, const ReadOptions& options) {
  RowColumns columns{.width = header != nullptr ? header->width() : common_width(rows).width};
  const Record& first = header != nullptr ? *header : rows.front();
  const std::vector<Choice> choices = parse_choices(options.columns);
  for (const Choice& choice : choices) {
    if (choice.column.empty()) continue;
    const std::size_t field = resolve(choice, header, first, columns.width);
    if (field_of(columns, choice.role) || is_used(columns, field)) {
      fail(ErrorCode::invalid_argument, "⟦columns={}⟧ repeats a role or a column", options.columns);
    }
    assign(columns, choice.role, field);
    if (header != nullptr && choice.role == Role::rating) {
      columns.is_count = names_role((*header)[field], Role::count);
    }
  }
  // A plain list says all there is; "role=column" leaves the other roles to be found.
  const bool is_complete = !choices.empty() && options.columns.find('=') == std::string::npos;
  const auto is_open = [&](Role role) {
    return !is_complete && std::ranges::none_of(choices, [&](const Choice& choice) {
      return &field_of(columns, choice.role) == &field_of(columns, role);
    }) && !field_of(columns, role);
  };
  if (header == nullptr) {
    choose_by_position(columns, rows, is_open);
    return columns;
  }
  for (const Role role : {Role::user, Role::item, Role::rating, Role::count, Role::time}) {
    if (!is_open(role)) continue;
    if (const auto field = find_named(*header, role, columns)) assign(columns, role, *field);
  }
  complete_ids(columns, *header);
  const auto lacks_time = [&](const Record& row) { return row[*columns.time].empty(); };
  if (columns.time && std::ranges::all_of(rows, lacks_time)) columns.time.reset();
  if (is_open(Role::rating) && options.values.feedback != Feedback::implicit) {
    refuse_unknown_numbers(columns, *header, rows);
    refuse_verdicts(columns, *header, rows);
  }
  return columns;
}

bool holds_times(Sample rows, std::size_t field) {
  constexpr Time earliest_sure = 100'000'000;  // In 1973.
  return !rows.empty() && std::ranges::all_of(rows, [&](const Record& row) {
    return parse_time(row[field]) >= earliest_sure;
  });
}

std::string describe(const RowColumns& columns, const Record* header) {
  const auto name = [&](std::size_t field) {
    return header != nullptr ? excerpt((*header)[field]) : fmt::format("column {}", field + 1);
  };
  std::string text = fmt::format("user = {}, item = {}", name(*columns.user), name(*columns.item));
  if (columns.value) text += ", value = " + name(*columns.value);
  if (columns.time) text += ", time = " + name(*columns.time);
  const std::vector<std::size_t> unused = unused_fields(columns, header);
  for (std::size_t i = 0; i < std::min(unused.size(), most_names_shown); ++i) {
    text += (i == 0 ? "; not used: " : ", ") + name(unused[i]);
  }
  return unused.size() > most_names_shown ? text + " and more" : text;
}

}  // namespace sparserec
