#include "io/tables/dates.hpp"

#include <cctz/time_zone.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "base/fail.hpp"
#include "base/strings.hpp"

namespace sparserec {
namespace {

struct TimeUnit {
  std::string_view name;
  double seconds;
  double zero = 0;
};

constexpr std::array<TimeUnit, 6> time_units{{
    {"seconds", 1},
    {"milliseconds", 1e-3},
    {"microseconds", 1e-6},
    {"nanoseconds", 1e-9},
    {"days", seconds_per_day},
    {"spreadsheet", seconds_per_day, 25'569},  // Its days count from 30 December 1899.
}};

/// They come before a number since 1970, which any of them could also be.
constexpr std::array digit_formats{"%Y%m%d",       "%Y%m%d%H", "%Y%m%d%H%M",
                                   "%Y%m%d%H%M%S", "%d%m%Y",   "%m%d%Y"};

const std::vector<std::string>& written_formats() {
  static const std::vector<std::string> all = [] {
    std::vector<std::string> formats{"%Y%m%d",
                                     "%d %b %Y",
                                     "%d %b %y",
                                     "%d-%b-%Y",
                                     "%d-%b-%y",
                                     "%d/%b/%Y",
                                     "%d/%b/%y",
                                     "%d. %b %Y",
                                     "%Y-%b-%d",
                                     "%b %d, %Y",
                                     "%b %d %Y",
                                     "%b. %d, %Y",
                                     "%b-%d-%Y",
                                     "%m %d, %Y",
                                     "%a, %d %b %Y",
                                     "%a %d %b %Y",
                                     "%a, %b %d, %Y",
                                     "%a %b %d %Y",
                                     "%Y年%m月%d日",
                                     "%a %b %d %H:%M:%S %Y",
                                     "%a %b %d %H:%M:%S %z %Y",
                                     "%a %b %d %H:%M:%S UTC %Y"};
    for (const std::string_view order : {"dmY", "mdY", "Ymd", "dmy", "mdy", "ymd"}) {
      for (const char mark : {'/', '-', '.'})
        formats.push_back(fmt::format("%{1}{0}%{2}{0}%{3}", mark, order[0], order[1], order[2]));
    }
    return formats;
  }();
  return all;
}

/// What may follow any date. The name of a zone is not among them, since "CST" has three meanings.
const std::vector<std::string>& clock_patterns() {
  static const std::vector<std::string> all = [] {
    std::vector<std::string> patterns{""};
    for (const char* const zone : {"", " %Ez", " %z", " UTC", " GMT"}) {
      patterns.push_back(fmt::format("T%H%M%S{}", zone));
      for (const char* const joint : {" ", "T", ", ", ":", " at "}) {
        for (const char* const clock : {"%H:%M", "%H:%M:%E*S", "%I:%M %p", "%I:%M:%E*S %p"})
          patterns.push_back(fmt::format("{}{}{}", joint, clock, zone));
      }
    }
    return patterns;
  }();
  return all;
}

/// The library's %Y takes every digit that follows, and its fractions of a second are not Python's.
std::string for_date_library(std::string pattern) {
  for (const auto& [theirs, ours] : {std::pair{"%Y", "%E4Y"}, {"%S.%f", "%E*S"}}) {
    for (std::size_t at = 0; (at = pattern.find(theirs, at)) != npos;)
      pattern.replace(at, std::string_view(theirs).size(), ours);
  }
  return pattern;
}

bool has_year(std::string_view pattern) {
  constexpr std::array specifiers{"%Y", "%y", "%E4Y", "%F", "%D", "%c", "%x", "%s"};
  return std::ranges::any_of(specifiers,
                             [&](const char* each) { return pattern.find(each) != npos; });
}

/// A data frame puts ".0" after the whole numbers of a column that lacks some.
std::string_view bare_digits(std::string_view text) {
  if (text.ends_with(".0")) text.remove_suffix(2);
  return text.find_first_not_of("0123456789") == npos ? text : std::string_view();
}

}  // namespace

DateReader::DateReader(std::string format) : format_(std::move(format)) {
  const auto* const unit = std::ranges::find(time_units, format_, &TimeUnit::name);
  if (unit != time_units.end()) {
    seconds_per_unit_ = unit->seconds;
    zero_ = unit->zero;
  } else if (has_year(format_)) {
    pattern_ = for_date_library(format_);
  } else if (!format_.empty()) {
    fail(ErrorCode::invalid_argument,
         "⟦time_format⟧ must be a pattern with a year, such as %d/%m/%Y, or seconds, milliseconds, "
         "microseconds, nanoseconds, days or spreadsheet; got '{}'",
         format_);
  }
}

std::optional<Time> DateReader::read_any(std::string_view text) {
  if (format_.empty()) return parse_time(text);
  if (pattern_.empty()) {
    std::string with_point(text);
    std::ranges::replace(with_point, ',', '.');
    const double units = parse_number(with_point).value_or(-1) - zero_;
    // A fraction of a day is seldom exact.
    return time_from_seconds(seconds_per_unit_ < 1   ? units / std::round(1 / seconds_per_unit_)
                             : seconds_per_unit_ > 1 ? std::round(units * seconds_per_unit_)
                                                     : units);
  }
  if (!bare_digits(text).empty()) text = bare_digits(text);
  if (text != last_text_) last_time_ = read_by_pattern(last_text_ = text);
  return last_time_;
}

std::optional<Time> DateReader::read_by_pattern(const std::string& text) {
  const cctz::time_zone utc = cctz::utc_time_zone();
  const std::vector<std::string>& clocks = clock_patterns();
  const bool has_clock = text.find_first_of(":T") != npos;
  for (std::size_t tried = 0; tried < (has_clock ? clocks.size() : 1); ++tried) {
    const std::size_t clock = has_clock ? (last_clock_ + tried) % clocks.size() : 0;
    cctz::time_point<cctz::seconds> time;
    if (!cctz::parse(pattern_ + clocks[clock], text, utc, &time)) continue;
    // With nothing between them, "2011111" could be cut in two ways.
    if (!bare_digits(text).empty() && cctz::format(pattern_, time, utc) != text) break;
    last_clock_ = clock;
    return time_from_seconds(static_cast<double>(time.time_since_epoch().count()));
  }
  return std::nullopt;
}

void DateFormats::narrow(std::string_view text) {
  constexpr std::size_t longest_date = 64;
  if (text.size() > longest_date || text.find_first_of("0123456789") == npos) return;
  std::vector<DateReader> all;
  if (is_empty()) {
    if (!bare_digits(text).empty())
      all = std::vector<DateReader>(digit_formats.begin(), digit_formats.end());
    if (bare_digits(text).size() == 12 && !text.starts_with("19") && !text.starts_with("20"))
      all.emplace_back("%y%m%d%H%M%S");
    if (parse_time(text)) all.emplace_back();
    if (all.empty() && !parse_number(text))
      all = std::vector<DateReader>(written_formats().begin(), written_formats().end());
  }
  std::vector<DateReader>& candidates = is_empty() ? all : readers_;
  std::vector<DateReader> fitting;
  std::optional<Time> first;
  for (DateReader& reader : candidates) {
    const std::optional<Time> time = reader.read(text);
    if (!time) continue;
    if (!first) first = time;
    disagree_ |= time != first && !reader.format().empty();
    fitting.push_back(reader);
  }
  if (!fitting.empty()) readers_ = std::move(fitting);
  disagree_ &= formats().size() > 1;
}

std::vector<std::string> DateFormats::formats() const {
  std::vector<std::string> patterns;
  for (const DateReader& reader : readers_) {
    if (!reader.format().empty()) patterns.push_back(reader.format());
  }
  return patterns;
}

}  // namespace sparserec
