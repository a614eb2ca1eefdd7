#pragma once

#include <span>

#include "io/sources/input.hpp"
#include "sparserec/read.hpp"

namespace sparserec {

/// Reads tables of items into the metadata. A rated item that they lack is kept, with empty fields.
void attach_metadata(Ratings::Contents& contents, std::span<const Location> files,
                     const ReadOptions& options, const Context& context);

}  // namespace sparserec
