#include "similarity/forest.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>

#include "linalg/csr.hpp"

namespace sparserec {

std::vector<Link> links_of(SparseView graph) {
  std::vector<Link> links;
  for (Index a = 0; a < graph.rows; ++a) {
    const SparseRow row = graph.row(a);
    for (std::size_t i = 0; i < row.size(); ++i) {
      const Index b = row.indices[i];
      const auto back = find_entry(graph.row(b), a);
      if (back && b <= a) continue;
      const float other = back ? graph.row(b).values[*back] : row.values[i];
      links.push_back({a, b, std::max(row.values[i], other)});
    }
  }
  std::ranges::sort(links, {}, [](Link link) { return std::tuple(-link.weight, link.a, link.b); });
  return links;
}

SparseMatrix symmetric_matrix(std::span<const Link> links, Index nodes, float diagonal) {
  std::vector<Link> entries(links.begin(), links.end());
  for (const Link& link : links) entries.push_back({link.b, link.a, link.weight});
  for (Index node = 0; diagonal != 0 && node < nodes; ++node) {
    entries.push_back({node, node, diagonal});
  }
  std::ranges::sort(entries, {}, [](Link entry) { return std::pair(entry.a, entry.b); });
  SparseMatrix matrix{nodes, nodes, std::vector<Offset>(nodes + Offset{1})};
  for (const Link& entry : entries) {
    ++matrix.offsets[entry.a + 1];
    matrix.indices.push_back(entry.b);
    matrix.values.push_back(entry.weight);
  }
  std::partial_sum(matrix.offsets.begin(), matrix.offsets.end(), matrix.offsets.begin());
  return matrix;
}

Forest grow_forest(std::span<const Link> links, Index nodes, std::size_t largest_tree) {
  Forest forest{.roots = consecutive(nodes)};
  std::vector<Index>& up = forest.roots;
  const auto root = [&](Index node) {
    while (up[node] != node) node = up[node];
    return node;
  };
  // The smaller tree goes under the larger, so no path is longer than log₂ nodes.
  std::vector<std::size_t> sizes(nodes, 1);
  for (const Link& link : links) {
    Index large = root(link.a);
    Index small = root(link.b);
    if (large == small || sizes[large] + sizes[small] > largest_tree) continue;
    if (sizes[large] < sizes[small]) std::swap(large, small);
    up[small] = large;
    sizes[large] += sizes[small];
    forest.links.push_back(link);
  }
  for (Index node = 0; node < nodes; ++node) up[node] = root(node);
  return forest;
}

}  // namespace sparserec
