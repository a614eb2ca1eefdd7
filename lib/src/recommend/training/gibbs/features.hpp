// What is known of a user or an item before any rating's value is: the f of RowPrior.
#pragma once

#include <span>
#include <vector>

#include "base/function_ref.hpp"
#include "sparserec/ratings.hpp"

namespace sparserec::gibbs {

struct Features {
  /// Features × rows. A row with no ratings has no features.
  SparseMatrix rows_with;
  /// Where each group of features ends. Those of one group are taken to matter about equally.
  std::vector<Index> group_ends;
};

/// The number of features that describe_history() chooses from.
Index history_features(Index columns);

/// Calls `add(feature, value)` for a row with these n entries: 1/√n for each one's column, a
/// constant, and n on a logarithmic scale.
void describe_history(std::span<const Index> seen, Index columns,
                      FunctionRef<void(Index, float)> add);

/// The histories in `seen` of the rows that have an entry in `rated`, and each row's labels and
/// year of release, if it is an item with metadata.
Features describe_rows(SparseView seen, SparseView rated, const ItemMetadata& metadata,
                       const Context& context);

}  // namespace sparserec::gibbs
