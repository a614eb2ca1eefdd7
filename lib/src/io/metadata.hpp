#pragma once

#include <span>

#include "data/log.hpp"
#include "io/sources/parts.hpp"
#include "sparserec/read.hpp"

namespace sparserec {

/// Reads tables of items into the metadata. A rated item that they lack is kept, with empty fields.
void attach_metadata(Log& log, std::span<const TableSource> tables, const ReadOptions& options,
                     const Context& context);

}  // namespace sparserec
