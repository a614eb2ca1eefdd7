// The commonest loops, by name.
#pragma once

#include <functional>
#include <numeric>
#include <type_traits>
#include <vector>

#include "base/parallel.hpp"
#include "sparserec/sparse_matrix.hpp"

namespace sparserec {

/// `map` of each value, in order.
template <class Values, class Map>
auto mapped(Values&& values, const Map& map) {
  std::vector<std::decay_t<decltype(std::invoke(map, *values.begin()))>> results;
  results.reserve(values.size());
  for (auto& value : values) results.push_back(std::invoke(map, value));
  return results;
}

/// `count` indices in a row.
template <class T = Index>
std::vector<T> consecutive(std::size_t count, T first = 0) {
  std::vector<T> indices(count);
  std::iota(indices.begin(), indices.end(), first);
  return indices;
}

/// Those below `count` for which `holds(index)`, ascending.
template <class T, class Predicate>
std::vector<T> indices_where(T count, const Predicate& holds) {
  std::vector<T> indices;
  for (T index = 0; index < count; ++index) {
    if (holds(index)) indices.push_back(index);
  }
  return indices;
}

/// parallel_for, with a call of `visit(i)` for each iteration.
template <class Visit>
void parallel_each(const Context& context, std::size_t count, std::size_t grain, const Visit& visit,
                   std::string_view task = {}) {
  const auto visit_block = [&](Block block) {
    for (std::size_t i = block.begin; i < block.end; ++i) visit(i);
  };
  parallel_for(context, count, grain, visit_block, task);
}

}  // namespace sparserec
