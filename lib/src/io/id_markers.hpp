#pragma once

#include "data/log.hpp"
#include "io/tables/row_rules.hpp"

namespace sparserec {

/// Adds a doubt for each id that may only stand for the lack of one, as NULL does.
void doubt_id_markers(Log& log, const MissingMarks& missing, const Context& context);

}  // namespace sparserec
