// Item × item tables that would cost items² to compute whole. Related items are taken in groups,
// and a group's rows are computed only at the items that are near one of its members.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "base/function_ref.hpp"
#include "base/matrix.hpp"
#include "sparserec/context.hpp"
#include "sparserec/sparse_matrix.hpp"

namespace sparserec {

/// A users × items matrix A, and its transpose.
struct Bipartite {
  SparseMatrix by_user;
  SparseMatrix by_item;
};

/// A ← diag(users) A diag(items)
void scale(Bipartite& graph, std::span<const float> users, std::span<const float> items,
           const Context& context);

/// A group of items, with the nearest neighbours of each. Its panels have a row for each of `items`
/// and a column for each member.
struct Neighborhood {
  static constexpr std::size_t most_members = 2 * line_floats;

  std::span<const Index> members;
  std::vector<Index> items;  ///< Ascending.
  std::vector<Index>
      places;       ///< For every item of the catalogue, its place among those or no_index.
  Matrix products;  ///< A panel of AᵀA, off the diagonal.
};

/// For each item, the `stored` weights of largest size in its column of the panel `weights`, off
/// the diagonal. Its neighbours are as many, by AᵀA with its columns multiplied by `target_scales`.
/// An item with few neighbours keeps fewer weights, and one with none keeps none.
SparseMatrix local_table(const Bipartite& graph, std::size_t stored,
                         std::span<const float> target_scales, const Context& context,
                         FunctionRef<Matrix(const Neighborhood&)> weights);

/// About the most that local_table holds for a users × items matrix, where `weights` takes so many
/// `panels`.
double local_table_memory(SparseView ratings, std::size_t stored, double panels,
                          const Context& context);

}  // namespace sparserec
