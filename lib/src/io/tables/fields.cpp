#include "io/tables/fields.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <limits>
#include <utility>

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

/// Takes a time apart from left to right.
class Cursor {
 public:
  explicit Cursor(std::string_view text) : rest_(text) {}

  bool is_done() const { return rest_.empty(); }
  bool take(std::string_view word) {
    if (!rest_.starts_with(word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }
  /// The number that `least` to `most` digits spell, or -1.
  std::int64_t digits(std::size_t least, std::size_t most) {
    std::int64_t number = 0;
    std::size_t count = 0;
    for (; count < std::min(most, rest_.size()) && is_digit(rest_[count]); ++count) {
      number = 10 * number + (rest_[count] - '0');
    }
    rest_.remove_prefix(count);
    return count >= least ? number : -1;
  }

 private:
  std::string_view rest_;
};

/// "2024-01-31" or "2024/1/31", in days since 1970.
std::optional<std::int64_t> take_date(Cursor& cursor) {
  const auto part = [&] { return cursor.take("-") || cursor.take("/") ? cursor.digits(1, 2) : -1; };
  const std::int64_t year = cursor.digits(4, 4);
  const std::int64_t month = part();
  const std::int64_t day = part();
  if (year < 0 || month < 0 || day < 0) return std::nullopt;
  const auto date =
      std::chrono::year(static_cast<int>(year)) / static_cast<int>(month) / static_cast<int>(day);
  if (!date.ok()) return std::nullopt;
  return std::chrono::sys_days(date).time_since_epoch().count();
}

/// "13:05", "13:05:59" or "13:05:59.250", in whole seconds.
std::optional<std::int64_t> take_clock(Cursor& cursor) {
  const std::int64_t hour = cursor.digits(1, 2);
  const std::int64_t minute = cursor.take(":") ? cursor.digits(2, 2) : -1;
  const std::int64_t second = cursor.take(":") ? cursor.digits(2, 2) : 0;
  if ((cursor.take(".") || cursor.take(",")) && cursor.digits(1, 12) < 0) return std::nullopt;
  if (std::min({hour, minute, second}) < 0 || hour > 24 || minute > 59 || second > 60) {
    return std::nullopt;
  }
  return (hour * 60 + minute) * 60 + second;
}

/// "Z", " UTC", "+05:30", "-0800", "+01" or nothing, in seconds ahead of UTC.
std::optional<std::int64_t> take_zone(Cursor& cursor) {
  cursor.take(" ");
  if (cursor.is_done() || cursor.take("Z") || cursor.take("UTC")) return 0;
  const bool is_behind = cursor.take("-");
  if (!is_behind && !cursor.take("+")) return std::nullopt;
  const std::int64_t hours = cursor.digits(2, 2);
  const std::int64_t minutes = cursor.take(":") || !cursor.is_done() ? cursor.digits(2, 2) : 0;
  if (hours < 0 || hours > 23 || minutes < 0 || minutes > 59) return std::nullopt;
  return (is_behind ? -60 : 60) * (hours * 60 + minutes);
}

std::optional<double> parse_iso_time(std::string_view text) {
  Cursor cursor(text);
  const std::optional<std::int64_t> days = take_date(cursor);
  const std::optional<std::int64_t> clock =
      cursor.take("T") || cursor.take(" ") ? take_clock(cursor) : 0;
  const std::optional<std::int64_t> zone = take_zone(cursor);
  if (!days || !clock || !zone || !cursor.is_done()) return std::nullopt;
  return *days * 86400 + *clock - *zone;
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

float read_value(const Record& record, std::size_t field, bool has_decimal_comma) {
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
                    is_placeholder(text)
                        ? ", or pass over such values with ⟦missing=" + excerpt(text) + "⟧"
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

std::optional<Time> parse_time(std::string_view text) {
  std::optional<double> seconds = parse_number(text);
  // As seconds, 1e11 would be past the year 5000; as milliseconds it is in 1973.
  for (int unit = 0; unit < 3 && seconds >= 1e11; ++unit) *seconds /= 1000;
  if (!seconds) seconds = parse_iso_time(text);
  if (!seconds || *seconds < 0 || *seconds > std::numeric_limits<Time>::max()) return std::nullopt;
  return static_cast<Time>(*seconds);
}

Time read_time(const Record& record, std::size_t field) {
  Cursor cursor(record[field]);  // Nearly every time is in whole seconds.
  const std::int64_t seconds = cursor.digits(1, 10);
  if (cursor.is_done() && std::in_range<Time>(seconds)) return static_cast<Time>(seconds);
  if (const std::optional<Time> time = parse_time(record[field])) return *time;
  record.fail(field,
              fmt::format("the time {} is not epoch seconds or milliseconds, or a date such as "
                          "2024-01-31, from 1970 to 2105. Correct it, or give ⟦columns=time=-⟧",
                          excerpt(record[field])));
}

}  // namespace sparserec
