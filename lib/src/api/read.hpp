// The public calls, for files that have been found.
#pragma once

#include <span>

#include "io/sources/folder.hpp"
#include "sparserec/read.hpp"

namespace sparserec {

Ratings read_ratings(const DataFiles& files, const ReadOptions& options, const Context& context);

Fold read_fold(const DataFiles& train, std::span<const Location> test, const ReadOptions& options,
               const Context& context);

}  // namespace sparserec
