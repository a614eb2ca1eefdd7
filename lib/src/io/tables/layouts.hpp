#pragma once

#include "io/tables/parsing.hpp"

namespace sparserec {

/// That of the precedent or the options, or else the only one that fits. The table is not empty.
Layout find_layout(Table& table, const ReadOptions& options, const Parsed* precedent = nullptr);

/// Throws at a line such as "17:", which heads an item's ratings in the Netflix Prize's files.
void refuse_item_blocks(Sample rows);

/// Runs the parser of the table's layout.
Parsed parse_table(const Parsing& parsing);

}  // namespace sparserec
