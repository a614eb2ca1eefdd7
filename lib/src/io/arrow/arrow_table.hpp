#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "io/arrow/abi.hpp"
#include "io/tables/table.hpp"

namespace sparserec {

struct ArrowSource {
  std::string name;
  std::string format;
  std::uint64_t rows = 0;  ///< 0 if it is not known.
  /// If there is one, it gives a stream of just that column. Those in use are then read side by
  /// side, and the others not at all.
  std::function<ArrowArrayStream(std::size_t column)> open_column;
};

/// Takes the stream over, and releases it whatever happens.
std::unique_ptr<Table> arrow_table(ArrowArrayStream& stream, ArrowSource source,
                                   const Context& context);

}  // namespace sparserec
