// The plan of a stable counting sort on many threads. Each stripe of the input counts its own keys,
// which tells it where to write them. The result is the same for any number of stripes.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "base/function_ref.hpp"
#include "sparserec/context.hpp"
#include "sparserec/sparse_matrix.hpp"

namespace sparserec {

struct CountingSort {
  /// Enough for the threads, as far as their counters stay small beside the entries.
  static std::size_t stripes_for(Offset entries, Index keys, const Context& context);

  /// `count(stripe, counts)` adds 1 at the key of each of the stripe's entries.
  CountingSort(std::size_t stripes, Index keys, const Context& context,
               FunctionRef<void(std::size_t, std::span<Offset>)> count);

  std::vector<Offset> offsets;              ///< Key k takes [offsets[k], offsets[k + 1]).
  std::vector<std::vector<Offset>> places;  ///< Of each stripe's first entry with each key.
};

}  // namespace sparserec
