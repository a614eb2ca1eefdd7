#include "io/tables/profile.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/strings.hpp"
#include "io/tables/column_names.hpp"
#include "io/tables/fields.hpp"

namespace sparserec {
namespace {

constexpr std::size_t least_evidence = 20;
constexpr std::size_t most_labels = 30;
/// Trying every format of date is slow, and a table that is wider holds no rows of events.
constexpr std::size_t most_dated_columns = 500;

bool is_yes_or_no(std::string_view text) {
  const std::string word = ascii_lower(text);
  return word == "true" || word == "false" || word == "yes" || word == "no";
}

/// Returns whether the numbers rise with every row.
bool count_numbers(std::span<const std::string_view> values, Profile& profile) {
  bool rises = true;
  for (const std::string_view text : values) {
    if (!is_number(text)) continue;
    const double number = parse_number(text).value_or(parse_value(text).value_or(0));
    const bool is_first = profile.numbers++ == 0;
    rises &= is_first || number > profile.high;
    profile.low = is_first ? number : std::min(profile.low, number);
    profile.high = is_first ? number : std::max(profile.high, number);
    profile.zeros += number == 0 ? 1 : 0;
    profile.has_fractions |= number != std::floor(number);
  }
  return rises;
}

/// Returns whether every value is a date that is more than a number.
bool find_dates(std::span<const std::string_view> values, DateFormats& dates) {
  for (const std::string_view text : values) {
    dates.narrow(text);
    if (dates.is_empty()) return false;
  }
  DateReader reader = dates.reader();
  return std::ranges::all_of(values, [&](std::string_view text) {
    return reader.read(text) && (!reader.format().empty() || !is_number(text));
  });
}

Profile profile_of(Sample rows, std::size_t field) {
  std::vector<std::string_view> values;
  for (const Record& row : rows) {
    if (!is_placeholder(row[field])) values.push_back(row[field]);
  }
  Profile profile{.filled = values.size(),
                  .distinct = std::set(values.begin(), values.end()).size()};
  if (values.empty()) return profile;
  const bool rises = count_numbers(values, profile);
  const bool are_numbers = profile.numbers == profile.filled;
  const auto is_recent = [](double number) {
    const Time time = time_from_epoch(number).value_or(0);
    return time >= 790'000'000 && time <= 2'000'000'000;
  };
  profile.may_be_epoch = are_numbers && is_recent(profile.low) && is_recent(profile.high) &&
                         profile.high < 3 * profile.low && profile.distinct >= least_evidence / 2;

  using Kind = Profile::Kind;
  const bool is_few = profile.distinct <= most_labels;
  if (field < most_dated_columns && find_dates(values, profile.dates)) {
    profile.kind = Kind::date;
  } else if (std::ranges::all_of(
                 values, [](std::string_view text) { return parse_clock(text).has_value(); })) {
    profile.kind = Kind::clock;
  } else if (are_numbers && rises && rows.size() >= least_evidence &&
             profile.filled == rows.size() && !profile.has_fractions && !profile.may_be_epoch) {
    profile.kind = Kind::counter;
  } else if (are_numbers) {
    const bool is_small = is_few && profile.low >= -100 && profile.high <= 100;
    profile.kind = profile.has_fractions || is_small ? Kind::number : Kind::id;
  } else {
    profile.kind = is_few ? Kind::label : Kind::id;
    if (is_few) profile.event_words = std::ranges::count_if(values, is_event_word);
    profile.is_yes_or_no = std::ranges::all_of(values, is_yes_or_no);
  }
  return profile;
}

}  // namespace

ProfiledSample::ProfiledSample(const Record* names, Sample below) : header(names), rows(below) {
  const std::size_t width = header != nullptr ? header->width() : common_width(rows).width;
  for (std::size_t field = 0; field < width; ++field) columns.push_back(profile_of(rows, field));
}

std::string ProfiledSample::name(std::size_t field) const {
  return header != nullptr ? excerpt((*header)[field]) : fmt::format("column {}", field + 1);
}

}  // namespace sparserec
