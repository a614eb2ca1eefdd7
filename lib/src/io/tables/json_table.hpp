#pragma once

#include <memory>

#include "io/tables/text_table.hpp"

namespace sparserec {

/// JSON Lines as a table. Its columns are the options' keys or else those of the first lines, with
/// a dot between the keys of nested objects. Numbers stay as they were written, and a list is its
/// values between bars.
std::unique_ptr<Table> json_table(std::unique_ptr<TextTable> lines, const TableOptions& options);

}  // namespace sparserec
