// What the values mean: their scale, what is liked, and what is in doubt.
#pragma once

#include <span>
#include <vector>

#include "sparserec/ratings.hpp"
#include "sparserec/summary.hpp"

namespace sparserec {

/// Groups the values that agree in their first 8 significant bits, so that each step of a rating
/// scale has its own bin. The bins rise, and none is empty. Unrated values are left out.
std::vector<ValueRange> bin_values(std::span<const float> values);

/// Throws `ErrorCode::invalid_argument` if the options contradict themselves.
void validate(const ValueOptions& options);

/// Given the kind of feedback, completes the interpretation, and adds notes and doubts.
void interpret(Ratings::Contents& contents, const Context& context);

/// Throws ErrorCode::bad_data with the doubts, if there are any.
void require_no_doubts(const Ratings& ratings);

}  // namespace sparserec
