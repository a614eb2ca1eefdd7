#pragma once

#include <memory>

#include "io/tables/joined_table.hpp"

namespace sparserec {

/// Each file is read in the format that its content shows: Parquet, JSON Lines or separated text.
/// The table keeps a reference to `context`.
std::unique_ptr<Table> open_table(const TableSource& source, const TableOptions& options,
                                  const FindHeader& find_header, const Context& context);

}  // namespace sparserec
