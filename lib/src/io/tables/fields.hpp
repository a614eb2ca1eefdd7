// Numbers, as people write them.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "io/tables/record.hpp"
#include "sparserec/ratings.hpp"

namespace sparserec {

/// In a column of ratings, an interaction that has none. The parts of a split are written so.
inline constexpr std::string_view unrated_word = "unrated";

/// A finite number, with a decimal point or a decimal comma.
std::optional<float> parse_value(std::string_view text);
inline bool is_number(std::string_view text) { return parse_value(text).has_value(); }

/// What stands where a number is lacking: nothing, "n/a", "NaN" and the like.
bool is_placeholder(std::string_view text);

/// Whether a field of these rows, from `first` up to `end`, can only hold a decimal comma.
bool shows_decimal_comma(std::span<const Record> rows, std::size_t first, std::size_t end);

/// Whether the field holds counts whose only points may group thousands, as in "870" and "1.308".
bool shows_grouped_counts(std::span<const Record> rows, std::size_t field);

/// Throws unless the field is a number that can be read in only one way: "1,234" needs the file to
/// have shown a decimal comma elsewhere, and "1.234" needs it not to have. `is_rating`
/// says that the options of reading could settle a blank or an "n/a".
float read_value(const Record& record, std::size_t field, bool has_decimal_comma = false,
                 bool is_rating = false);

}  // namespace sparserec
