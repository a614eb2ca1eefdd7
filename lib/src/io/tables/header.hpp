#pragma once

#include <optional>

#include "io/tables/table.hpp"
#include "sparserec/read.hpp"

namespace sparserec {

/// The place in the table's sample of the header, below any titles and comments.
std::optional<std::size_t> find_header(const Table& table, Layout layout,
                                       const ReadOptions& options);

}  // namespace sparserec
