#pragma once

#include "similarity/neighborhoods.hpp"

namespace sparserec {

/// The columns of `around.items`, for a bounded number of users: those of the members, and then
/// those of the nearest other items. If the members have too many, a weighted sample stands for
/// them.
Bipartite subgraph(const Bipartite& graph, const Neighborhood& around, const Context& context);

/// About the most that it holds for a matrix of this size, with a panel for its users.
double subgraph_memory(double users, double entries);

}  // namespace sparserec
