#pragma once

#include <cstddef>
#include <vector>

#include "sparserec/sparse_matrix.hpp"

namespace sparserec {

struct Link {
  Index a = 0;
  Index b = 0;
  float weight = 0;
};

/// A square matrix's entries as undirected links, heaviest first. A pair that stands on both sides
/// of the diagonal comes once, with the larger of its weights.
std::vector<Link> links_of(SparseView graph);

/// Each link on both sides of the diagonal, and with `diagonal` that too.
SparseMatrix symmetric_matrix(std::span<const Link> links, Index nodes, float diagonal = 0);

struct Forest {
  std::vector<Link> links;
  std::vector<Index> roots;  ///< For each node, the one that stands for its tree.
};

/// Kruskal's algorithm: takes each link in turn that joins two trees into one of at most
/// `largest_tree` nodes. With no such limit, heaviest links first give a maximum spanning forest.
Forest grow_forest(std::span<const Link> links, Index nodes, std::size_t largest_tree);

}  // namespace sparserec
