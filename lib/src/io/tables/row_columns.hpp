#pragma once

#include <optional>
#include <string>

#include "io/tables/table_reader.hpp"
#include "sparserec/read.hpp"

namespace sparserec {

/// Which field of a row holds what.
struct RowColumns {
  std::optional<std::size_t> user;
  std::optional<std::size_t> item;
  std::optional<std::size_t> value;
  std::optional<std::size_t> time;
  bool is_count = false;  ///< The value's name calls it a count.
  std::size_t width = 0;
};

/// The place in the sample of the header, below any titles and comments.
std::optional<std::size_t> find_header(Sample sample, const ReadOptions& options);

/// From `options.columns`, or else from the header (null if there is none), or else by position.
/// The user and the item are always found.
RowColumns choose_columns(const Record* header, Sample rows, const ReadOptions& options);

/// Whether the field holds dates, or numbers too large to be anything but times.
bool holds_times(Sample rows, std::size_t field);

/// "user = userId, item = movieId, rating = column 3; not used: comment"
std::string describe(const RowColumns& columns, const Record* header);

}  // namespace sparserec
