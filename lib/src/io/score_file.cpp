#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <limits>

#include "base/fail.hpp"
#include "base/memory.hpp"
#include "base/strings.hpp"
#include "data/id_table.hpp"
#include "io/open_table.hpp"
#include "io/tables/column_names.hpp"
#include "io/tables/fields.hpp"
#include "sparserec/evaluate.hpp"

namespace sparserec {
namespace {

struct ScoreColumns {
  std::size_t user = 0;
  std::size_t item = 1;
  std::size_t score = 2;
  std::size_t width = 3;
  bool is_rank = false;  // Lower is better.
  std::optional<std::size_t> fold;
  std::optional<std::size_t> fallback;
};

/// The first of the names that the header has.
std::optional<std::size_t> find_name(const Record& header,
                                     std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    if (const auto field = find_column(&header, name)) return field;
  }
  return std::nullopt;
}

/// Files of predictions often carry the true rating too, so "rating" is the score only where no
/// other column could be.
std::optional<ScoreColumns> named_columns(const Record& header) {
  const auto user = find_role(header, Role::user);
  const auto item = find_role(header, Role::item);
  if (!user || !item) return std::nullopt;
  ScoreColumns columns{.user = *user,
                       .item = *item,
                       .width = header.width(),
                       .fold = find_name(header, {"fold"}),
                       .fallback = find_name(header, {"fallback"})};
  auto score = find_name(
      header, {"prediction", "predicted", "predicted rating", "pred", "estimate", "est", "score"});
  if (!score) {
    score = find_name(header, {"rank"});
    columns.is_rank = score.has_value();
  }
  std::vector<std::size_t> others;
  for (std::size_t field = 0; field < header.width(); ++field) {
    const bool is_taken =
        field == user || field == item || field == columns.fold || field == columns.fallback;
    if (!is_taken && !header[field].empty() && !names_role(header[field], Role::time)) {
      others.push_back(field);
    }
  }
  if (!score && others.size() != 1) {
    header.fail("no column is named as the score. Add one, or name the column 'score'");
  }
  columns.score = score ? *score : others.front();
  return columns;
}

/// Passes over the header and whatever stands above it.
ScoreColumns find_columns(Table& table) {
  table.drop_rows(leading_comments(table.sample()));
  const Sample sample = table.sample();
  if (sample.empty()) fail(ErrorCode::bad_data, "{} holds no scores", table.name());
  for (std::size_t row = 0; row < std::min(sample.size(), most_title_rows); ++row) {
    if (std::ranges::any_of(sample[row].fields, is_number)) continue;
    if (const auto columns = named_columns(sample[row])) {
      table.drop_rows(row + 1);
      return *columns;
    }
  }
  const Record& first = sample.front();
  if (first.width() == 6 && first[1] == "Q0") return {.item = 2, .score = 4, .width = 6};
  if (common_width(sample).width != 3 || is_header(sample)) {
    first.fail("expected rows of user, item and score, or a header with those three names");
  }
  return {};
}

/// Numbers names in the order that they first come.
Index number_of(std::string_view name, IdTable& numbers, std::vector<std::string>& names) {
  const Index number = numbers.insert(name);
  if (number == names.size()) names.emplace_back(name);
  return number;
}

/// Programs mask an item with −∞, and say NaN where they have no estimate.
float read_score(const Record& row, const ScoreColumns& columns, bool has_decimal_comma) {
  const std::string_view text = row[columns.score];
  const bool is_infinite = ascii_lower(text) == "inf" || ascii_lower(text) == "infinity";
  if (is_placeholder(text) && !is_infinite) return unrated;
  const float value = is_infinite ? std::numeric_limits<float>::max()
                                  : read_value(row, columns.score, has_decimal_comma);
  return columns.is_rank ? -value : value;
}

std::uint16_t read_fold_number(const Record& row, std::size_t field) {
  const float number = read_value(row, field);
  const bool fits = number >= 1 && number <= std::numeric_limits<std::uint16_t>::max();
  if (!fits || number != std::floor(number)) row.fail(field, "folds are counted from 1");
  return static_cast<std::uint16_t>(number);
}

bool is_yes(std::string_view text) {
  const std::string word = ascii_lower(text);
  return word == "true" || word == "yes" || word == "1";
}

}  // namespace

ScoreTable read_scores(const std::filesystem::path& path, const std::string& encoding,
                       const Context& context) {
  const std::unique_ptr<Table> opened =
      open_table(Location(path), {.encoding = encoding}, {}, context);
  Table& table = *opened;
  const ScoreColumns columns = find_columns(table);
  const bool has_decimal_comma =
      shows_decimal_comma(table.sample(), columns.score, columns.score + 1);
  ScoreTable scores{.name = table.name()};
  IdTable users;
  IdTable items;
  table.for_each([&](const Record& row) {
    if (row.width() > columns.width) {
      row.fail(columns.width, "one field too many. A decimal comma needs quotes, or semicolons");
    }
    if (row.fields.size() <= columns.score) row.fail("this row ends before its score");
    if (scores.entries.size() == scores.entries.capacity()) {
      require_memory(context, 3.0 * sizeof(ScoreTable::Entry) * scores.entries.size(),
                     "reading the scores");
    }
    scores.entries.push_back(
        {.user = number_of(row.id(columns.user, "user"), users, scores.users),
         .item = number_of(row.id(columns.item, "item"), items, scores.items),
         .score = read_score(row, columns, has_decimal_comma),
         .fold = columns.fold ? read_fold_number(row, *columns.fold) : std::uint16_t{0},
         .fallback = columns.fallback && is_yes(row[*columns.fallback])});
  });
  if (std::ranges::none_of(scores.entries, is_rated, &ScoreTable::Entry::score)) {
    fail(ErrorCode::bad_data, "{} holds no scores", table.name());
  }
  return scores;
}

}  // namespace sparserec
