// One row of a table, whatever its format.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace sparserec {

inline constexpr std::size_t max_line_bytes = 16 << 20;
inline constexpr std::size_t max_fields = 2'000'000;
inline constexpr std::size_t max_id_bytes = 1024;
/// In a table of items, and in a format that names its columns.
inline constexpr std::size_t max_named_columns = 10'000;

/// A row's fields, without their quotes and the spaces around them. A null is an empty field.
struct Record {
  std::vector<std::string_view> fields;
  std::string_view source;
  std::uint64_t line = 0;          ///< From 1; 0 for the names of a format that has them.
  std::uint64_t last_line = 0;     ///< Later than `line` if a quoted field holds a line end.
  std::string_view unit = "line";  ///< What `line` counts.
  bool is_typed = false;           ///< It is not of separated text.
  /// For each field, the number that stands in place of its text (see FieldUse), or NaN.
  std::span<const double> numbers;

  bool has_number(std::size_t field) const {
    return field < numbers.size() && !std::isnan(numbers[field]);
  }
  /// Empty past the last field.
  std::string_view operator[](std::size_t field) const {
    return field < fields.size() ? fields[field] : std::string_view();
  }
  /// Up to the last field that is not empty.
  std::size_t width() const {
    std::size_t count = fields.size();
    while (count > 0 && fields[count - 1].empty()) --count;
    return count;
  }

  /// A row of nulls is a row all the same.
  bool is_blank() const { return !is_typed && width() == 0; }

  /// Throws if the field is empty or too long, or holds a line end. `role` is "user" or "item".
  [[gnu::always_inline]] std::string_view id(std::size_t field, std::string_view role) const {
    const std::string_view text = (*this)[field];
    if (text.empty() || text.size() > max_id_bytes || last_line != line) check_id(field, role);
    return text;
  }

  /// For an id from a format in which a line end does not show in `last_line`.
  void require_one_line(std::size_t field) const {
    const auto ends_line = [](char c) { return c == '\n' || c == '\r'; };
    if (std::ranges::any_of(fields[field], ends_line)) fail(field, "an id cannot hold a line end");
  }

  /// "ratings.csv, line 7"
  std::string place() const;
  /// Throw `ErrorCode::bad_data` with the file, the line and the field.
  [[noreturn]] void fail(std::string_view problem) const;
  [[noreturn]] void fail(std::size_t field, std::string_view problem) const;

 private:
  void check_id(std::size_t field, std::string_view role) const;
};

/// In quotes, and shortened to fit a message.
std::string excerpt(std::string_view text);
/// "'user', 'item' and more"
std::string list_fields(const Record& row, std::size_t most = 8);
/// As an option's value: in quotes only if a shell would need them.
std::string as_typed(std::string_view text);

/// The first rows that are not blank, to judge a table by.
using Sample = std::span<const Record>;

/// The commonest width of the rows, and how many have it. Ties go to the wider.
struct CommonWidth {
  std::size_t width = 0;
  std::size_t rows = 0;
};
CommonWidth common_width(Sample sample);

/// Throws unless the row has `width` fields. Empty ones may follow.
void require_width(const Record& row, std::size_t width, std::string_view advice);

}  // namespace sparserec
