#include "io/tables/fields.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/fail.hpp"
#include "base/strings.hpp"

namespace sparserec {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// As in "1,234" or "1.234", where the mark may be grouping thousands.
bool may_group_thousands(std::string_view text, char mark) {
  if (text.size() < 5 || text[text.size() - 4] != mark) return false;
  if (text[0] == '-' || text[0] == '+') text.remove_prefix(1);
  return text.size() <= 7 && text[0] != '0' && text[0] != mark &&
         std::ranges::all_of(text.substr(text.size() - 3), is_digit);
}

}  // namespace

std::optional<float> parse_value(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  if (text.empty()) return std::nullopt;
  float value = 0;
  const char* const first = text.data();
  const char* const end = first + text.size();
  fast_float::from_chars_result result = fast_float::from_chars(first, end, value);
  if (result.ptr != end) {
    const fast_float::parse_options with_comma(fast_float::chars_format::general, ',');
    result = fast_float::from_chars_advanced(first, end, value, with_comma);
  }
  // Some versions call a number out of range when it only rounds to 0.
  const bool is_read = result.ptr == end && result.ec != std::errc::invalid_argument;
  return is_read && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

bool is_placeholder(std::string_view text) {
  constexpr std::array<std::string_view, 13> words{
      "", "-", "?", "na", "n/a", "#n/a", "nan", "null", "none", "inf", "-inf", "infinity", "\\n"};
  return std::ranges::find(words, ascii_lower(text)) != words.end();
}

bool shows_decimal_comma(std::span<const Record> rows, std::size_t first, std::size_t end) {
  for (const Record& row : rows) {
    for (std::size_t field = first; field < std::min(end, row.fields.size()); ++field) {
      const std::string_view text = row[field];
      if (text.find(',') != text.npos && is_number(text) && !may_group_thousands(text, ',')) {
        return true;
      }
    }
  }
  return false;
}

bool shows_grouped_counts(std::span<const Record> rows, std::size_t field) {
  std::size_t grouped = 0;
  for (const Record& row : rows) {
    const bool has_point = row[field].find('.') != std::string_view::npos;
    if (has_point ? !may_group_thousands(row[field], '.') : row[field].size() > 3) return false;
    grouped += has_point ? 1 : 0;
  }
  return grouped > 0 && grouped < rows.size();
}

float read_value(const Record& record, std::size_t field, bool has_decimal_comma, bool is_rating) {
  const std::string_view text = record[field];
  // Nearly every rating is written as "4" or "4.5".
  if (text.size() == 1 && is_digit(text[0])) return static_cast<float>(text[0] - '0');
  if (text.size() == 3 && is_digit(text[0]) && text[1] == '.' && is_digit(text[2])) {
    return static_cast<float>(10 * (text[0] - '0') + (text[2] - '0')) / 10;
  }
  const std::optional<float> value = parse_value(text);
  if (!value) {
    record.fail(
        field,
        fmt::format("the value {} is not a finite number. Correct or remove it{}", excerpt(text),
                    is_rating && is_placeholder(text)
                        ? fmt::format("; or give ⟦missing={0}⟧ to leave such rows out, or "
                                      "⟦unrated={0}⟧ if they were seen but not rated",
                                      as_typed(text))
                        : ""));
  }
  if (may_group_thousands(text, has_decimal_comma ? '.' : ',')) {
    record.fail(field,
                fmt::format("{} may have a decimal mark or a thousands separator. Save the numbers "
                            "without grouping, and with a decimal point if they need one",
                            excerpt(text)));
  }
  return *value;
}

}  // namespace sparserec
