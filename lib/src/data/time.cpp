#include "data/time.hpp"

#include <cctz/civil_time.h>
#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "base/strings.hpp"

namespace sparserec {
namespace {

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
    for (; count < std::min(most, rest_.size()) && rest_[count] >= '0' && rest_[count] <= '9';
         ++count) {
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

std::optional<Time> parse_time(std::string_view text) {
  if (const std::optional<double> number = parse_number(text)) return time_from_epoch(*number);
  return time_from_seconds(parse_iso_time(text).value_or(-1));
}

std::optional<Time> parse_clock(std::string_view text) {
  constexpr std::int64_t half_a_day = 12 * 3600L;
  Cursor cursor(text);
  std::optional<std::int64_t> seconds = take_clock(cursor);
  cursor.take(" ");
  const bool is_after_noon = cursor.take("PM") || cursor.take("pm");
  if (seconds && (is_after_noon || cursor.take("AM") || cursor.take("am")))
    seconds = *seconds % half_a_day + (is_after_noon ? half_a_day : 0);
  return seconds && cursor.is_done() ? std::optional<Time>(*seconds) : std::nullopt;
}

std::string spell_time(std::int64_t seconds) {
  const cctz::civil_second time = cctz::civil_second() + seconds;
  std::string date = fmt::format("{:04}-{:02}-{:02}", time.year(), time.month(), time.day());
  if (time == cctz::civil_day(time)) return date;
  return fmt::format("{} {:02}:{:02}:{:02}", date, time.hour(), time.minute(), time.second());
}

}  // namespace sparserec
