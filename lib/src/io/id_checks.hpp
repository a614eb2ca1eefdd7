// What only all of a log's ids can show.
#pragma once

#include "io/log_files.hpp"

namespace sparserec {

/// Doubts the roles that the first rows contradicted, and ids that stand for the lack of one, as
/// NULL does. Throws if several files spell one id in two ways.
void check_ids(Reading& reading, bool has_several_files, const ReadOptions& options,
               const Context& context);

}  // namespace sparserec
