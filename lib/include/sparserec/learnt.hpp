// What a model has learnt, for use elsewhere. Names are those of the model's arrays.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "sparserec/model.hpp"

#pragma GCC visibility push(default)
namespace sparserec {

/// Factors or biases: a row for each user, or for each item. It lasts as long as the model.
struct LearntRows {
  std::string name;
  bool is_of_users = false;
  std::size_t columns = 0;
  std::size_t stride = 0;
  std::span<const float> values;

  std::span<const float> row(Index r) const { return values.subspan(r * stride, columns); }
};

/// Neighbours or rules: items × items.
struct LearntWeights {
  std::string name;
  SparseMatrix matrix;
  /// Further values for each entry, by name, such as a rule's lift. They last as long as the model.
  std::vector<std::pair<std::string, std::span<const float>>> details;
};

struct Learnt {
  std::vector<std::pair<std::string, double>> numbers;
  std::vector<LearntRows> rows;
  std::vector<LearntWeights> weights;
};

/// Of a dense table of weights it takes each item's `dense_neighbors` largest.
Learnt learnt(const Model& model, std::size_t dense_neighbors = 100, const Context& context = {});

struct StoredArray {
  std::string name;
  std::uint64_t bytes = 0;
};

/// Everything that the model's file holds.
std::vector<StoredArray> stored_arrays(const Model& model);

}  // namespace sparserec
#pragma GCC visibility pop
