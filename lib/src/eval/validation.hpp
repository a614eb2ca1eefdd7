// The data that tuning may see. A training part carries traces of its test part: ids that occur
// only there, and a scale and a liked threshold that were inferred from both.
#pragma once

#include <string>
#include <string_view>

#include "sparserec/ratings.hpp"

namespace sparserec {

/// The ratings as if they had been read alone, under `options`, and perhaps with the whole table of
/// items.
Ratings isolate(const Ratings& train, ValueOptions options, bool keeps_described,
                const Context& context);

/// A split of one fold that asks of a training part what `test_split` asks of the whole.
std::string validation_split(std::string_view test_split);

}  // namespace sparserec
