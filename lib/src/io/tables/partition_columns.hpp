#pragma once

#include <memory>
#include <vector>

#include "io/sources/input.hpp"
#include "io/tables/table.hpp"

namespace sparserec {

/// A table of `width` columns, past its header, with one more for each partition.
std::unique_ptr<Table> with_partition_columns(std::unique_ptr<Table> table, std::size_t width,
                                              std::vector<Partition> partitions);

}  // namespace sparserec
