// Neighbours on a cluster. Of P processes, number p takes the items p, p + P, p + 2P, … with their
// entries from all the users. Each share of items then visits each process, so a pair is scored
// whole in one place, and only its item's best partners travel back.
#pragma once

#include "similarity/product.hpp"

namespace sparserec {

/// From all the items over this process's users, its own items over all the users.
SparseMatrix deal_items(SparseMatrix by_item, const Context& context);

/// Every item's best other items, on every process. `score` compares any item with the `own` ones.
SparseMatrix top_k_in_ring(SparseView own, TopK top, const Context& context,
                           FunctionRef<RowScores(SparseRow item, Block)> score);

}  // namespace sparserec
