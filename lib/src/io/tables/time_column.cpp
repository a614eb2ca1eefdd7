#include "io/tables/time_column.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/loops.hpp"
#include "base/strings.hpp"

namespace sparserec {
namespace {

/// Numbers that a spreadsheet would show as 1980 to 2050, where something else speaks for days.
bool holds_spreadsheet_days(const ProfiledSample& sample, std::size_t field) {
  const Profile& profile = sample.columns[field];
  const std::string name = sample.header != nullptr ? ascii_lower((*sample.header)[field]) : "";
  return profile.numbers == profile.filled && profile.low >= 29'221 && profile.high <= 55'000 &&
         name.find("date") != npos;
}

/// A log in order of time may take many rows to reach the 13th of a month.
void read_ahead(Table& table, std::size_t field, DateFormats& formats) {
  std::vector<FieldUse> uses(field + 1, FieldUse::none);
  uses.back() = FieldUse::text;
  table.select(uses);
  std::string last;
  for (std::vector<Piece*> pieces; !formats.is_settled() && !(pieces = table.next(1)).empty();) {
    while (const Record* row = pieces.front()->next()) {
      if ((*row)[field] != last) formats.narrow(last = (*row)[field]);
    }
  }
}

}  // namespace

DateReader settle_time_format(const Parsing& parsing, const ProfiledSample& sample,
                              std::size_t field) {
  if (!parsing.options.time_format.empty()) return DateReader(parsing.options.time_format);
  if (parsing.precedent != nullptr && !parsing.precedent->time_format.empty()) {
    DateReader known(parsing.precedent->time_format);
    const auto fits = [&](const Record& row) {
      return row[field].empty() || known.read(row[field]);
    };
    if (std::ranges::all_of(sample.rows, fits)) return known;
  }
  if (holds_spreadsheet_days(sample, field)) return DateReader("spreadsheet");
  DateFormats formats = sample.columns[field].dates;
  if (!formats.is_settled() && parsing.reopen) read_ahead(*parsing.reopen(), field, formats);
  if (formats.is_settled() || (parsing.reopen && !formats.is_ambiguous())) return formats.reader();
  const auto as_option = [](const std::string& format) {
    return fmt::format("⟦time_format={}⟧", as_typed(format));
  };
  const Record& row =
      *std::ranges::find_if(sample.rows, [&](const Record& each) { return !each[field].empty(); });
  row.fail(field,
           fmt::format("{}, such as {}, fit more than one order of day, month and year. Give {}",
                       parsing.reopen ? "all the dates" : "the first dates", excerpt(row[field]),
                       join(mapped(formats.formats(), as_option), " or ")));
}

}  // namespace sparserec
