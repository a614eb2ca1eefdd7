// Which format a table's times are in.
#pragma once

#include "io/tables/parsing.hpp"

namespace sparserec {

/// That of the options, or of the precedent, or else the one that the column settles. Where its
/// first rows fit several, it reads ahead. Throws if the whole column does.
DateReader settle_time_format(const Parsing& parsing, const ProfiledSample& sample,
                              std::size_t field);

/// Numbers since 1970 need not be spelt out.
inline FieldUse use_of_times(const DateReader& reader) {
  return reader.format().empty() ? FieldUse::number : FieldUse::text;
}

inline std::optional<Time> read_time(const Record& row, const RowColumns& columns,
                                     DateReader& reader) {
  const std::size_t field = *columns.time;
  const std::optional<Time> time =
      row.has_number(field) ? time_from_epoch(row.numbers[field]) : reader.read(row[field]);
  if (!columns.clock || !time) return time;
  const std::optional<Time> clock = parse_clock(row[*columns.clock]);
  return clock ? time_from_seconds(1.0 * *time + *clock) : std::nullopt;
}

}  // namespace sparserec
