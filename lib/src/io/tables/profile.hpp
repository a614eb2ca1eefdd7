// What each column of a table holds, as far as its first rows show.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "io/tables/dates.hpp"
#include "io/tables/record.hpp"

namespace sparserec {

struct Profile {
  enum class Kind {
    empty,
    counter,  ///< Whole numbers that rise with every row.
    date,     ///< As people write them; `may_be_epoch` is for numbers since 1970.
    clock,    ///< A time of day.
    number,   ///< Fractions, or a few small whole numbers.
    label,    ///< A few words.
    id,
  };

  Kind kind = Kind::empty;
  std::size_t filled = 0;
  std::size_t distinct = 0;
  std::size_t numbers = 0;
  std::size_t zeros = 0;
  std::size_t event_words = 0;
  double low = 0;  ///< Of the numbers.
  double high = 0;
  bool has_fractions = false;
  bool is_yes_or_no = false;
  /// Many different numbers, which as times would all lie from 1995 to 2033.
  bool may_be_epoch = false;
  DateFormats dates;

  bool holds_times() const { return kind == Kind::date || may_be_epoch; }
  bool holds_events() const { return kind == Kind::label && 2 * event_words >= filled; }
};

/// The top of a table of rows.
struct ProfiledSample {
  ProfiledSample(const Record* names, Sample below);

  const Record* header;  ///< Null if there is none.
  Sample rows;
  std::vector<Profile> columns;

  const Record& top() const { return header != nullptr ? *header : rows.front(); }
  /// "'price'", or "column 3".
  std::string name(std::size_t field) const;
};

}  // namespace sparserec
