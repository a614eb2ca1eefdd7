#include "recommend/scorers/sequence_network.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/products.hpp"

namespace sparserec {

void add_pools(std::span<const Step> steps, SparseMatrix& pools) {
  constexpr float least_weight = 0.02F;
  steps = steps.first(std::min(steps.size(), pooled_steps));
  if (pools.offsets.empty()) pools.offsets.push_back(0);
  for (const float decay : pool_decays) {
    float sum = 0;
    float weight = 1;
    for (std::size_t d = 0; d < steps.size() && weight >= least_weight; ++d, weight *= decay) {
      pools.indices.push_back(steps[d].item);
      pools.values.push_back(weight);
      sum += weight;
    }
    // Between a sum and a mean, so that the length of a history shows but does not rule.
    const float scale = std::pow(std::max(sum, 1.0F), -0.7F);
    for (float& value : std::span(pools.values).subspan(pools.offsets.back())) value *= scale;
    pools.offsets.push_back(pools.indices.size());
    ++pools.rows;
  }
}

void SequenceNetwork::pool(SparseView pools, MatrixRef units) const {
  for (std::size_t row = 0; row < units.rows; ++row) {
    kernels::multiply(pools, row * pool_count, items,
                      {&units(row, 0), pool_count, items.columns, items.columns});
  }
}

void SequenceNetwork::activate(MatrixRef units) const {
  for (std::size_t row = 0; row < units.rows; ++row) units(row, 0) = 1;
  const MatrixRef h = units.column_range(pooled_width(), units.columns);
  kernels::multiply(units.column_range(0, pooled_width()), hidden, h);
  for (std::size_t row = 0; row < h.rows; ++row) {
    for (float& unit : h.row(row)) unit = std::max(unit, 0.0F);
  }
}

void SequenceNetwork::project(MatrixView units, MatrixRef queries) const {
  kernels::multiply(units, output, queries);
}

void SequenceNetwork::encode(SparseView pools, MatrixRef queries) const {
  Matrix units(queries.rows, output.rows);
  pool(pools, units);
  activate(units);
  project(units, queries);
}

}  // namespace sparserec
