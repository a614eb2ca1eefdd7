#pragma once

#include "io/tables/parsing.hpp"

namespace sparserec {

/// That of the precedent or the options, or else the only one that fits. The table is not empty.
Layout find_layout(const TableReader& table, const ReadOptions& options,
                   const Parsed* precedent = nullptr);

/// Runs the parser of the table's layout.
Parsed parse_table(const Parsing& parsing);

}  // namespace sparserec
