// Ids that have changed on their way through a spreadsheet or a data frame.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sparserec/context.hpp"
#include "sparserec/ids.hpp"

namespace sparserec {

/// The id, perhaps as a CSV file showed it: behind the apostrophe that keeps a spreadsheet from
/// running it, or with its control codes escaped.
std::optional<Index> find_as_written(const Ids& ids, std::string_view text);

/// What an id may have been, or may become, where it is taken for a number: "3", "3.0", "+3",
/// "003".
std::vector<std::string> spellings_of(std::string_view id);

/// A whole number with or without ".0", as `ids` have theirs; anything else as it is. One null
/// makes a data frame's whole column of integers floating-point.
std::string spelt_like(const Ids& ids, std::string_view id);

/// Throws if `id` is unknown and another spelling of it is not, as "3" is for "3.0". A filter that
/// passed over it would let through what it is meant to stop. `role` is "user" or "item".
void refuse_lookalike(const Ids& ids, std::string_view id, std::string_view role);

/// Throws if `tested` has more ids that `known` spells otherwise than ids that it has.
void refuse_respelt(const Ids& known, const Ids& tested, std::string_view role);

/// An id that stands both as "17" and as "17.0", among those of all the processes. A data frame
/// saves whole numbers with a point in just those files where some are lacking.
std::optional<std::string> find_float_twin(const Ids& ids, const Context& context);

/// An id such as "4.71023E+12", which is what a spreadsheet leaves of a barcode.
std::optional<std::string> find_rounded(const Ids& ids);

}  // namespace sparserec
