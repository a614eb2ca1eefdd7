// The checksum of ratings is the sum, modulo 2⁶⁴, of a hash of each. So it does not depend on their
// order or on ids that have none, and the parts of a split add up to the whole.
#pragma once

#include <cstdint>
#include <string_view>

#include "sparserec/evaluate.hpp"

namespace sparserec {

std::uint64_t hash_text(std::string_view text);

std::uint64_t checksum(const Ratings& ratings, const Context& context);

/// Of all its parts together.
DataRecord record_of(const Split& split, const Fold& fold, const Context& context);

}  // namespace sparserec
