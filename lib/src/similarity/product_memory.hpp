// What it takes to keep each item's best partners, among those that share a user with it.
#pragma once

#include <cstddef>

#include "base/function_ref.hpp"
#include "sparserec/context.hpp"
#include "sparserec/sparse_matrix.hpp"

namespace sparserec {

struct Pairing {
  std::size_t stored = 0;       ///< The most partners that an item keeps.
  std::size_t max_history = 0;  ///< As in similarity/caps.hpp.
  std::size_t min_overlap = 1;  ///< The fewest users that partners share.
};

/// In bytes, without the product's two sides.
struct ProductMemory {
  double result = 0;
  double peak = 0;
};

/// Of the entries of a users × items matrix whose values pass `counts`. Where the most that the
/// items could keep would matter against the limit, the partners of a sample of them are counted.
ProductMemory product_memory(SparseView ratings, FunctionRef<bool(float)> counts,
                             const Pairing& pairing, const Context& context);

}  // namespace sparserec
