#include "recommend/scorers/sparse_sums.hpp"

#include <algorithm>
#include <utility>

#include "kernels/selection.hpp"
#include "linalg/csr.hpp"

namespace sparserec {

SparseSums::SparseSums(Index columns) : room_(std::exchange(spare_room(), {})) {
  room_in(room_.sums, columns);
}

SparseSums::~SparseSums() {
  clear();
  spare_room() = std::move(room_);
}

SparseSums::Room& SparseSums::spare_room() {
  thread_local Room room;
  return room;
}

std::span<const float> SparseSums::values() {
  const std::span<float> values = room_in(room_.values, size_);
  for (std::size_t i = 0; i < size_; ++i) values[i] = room_.sums[room_.reached[i]];
  return values;
}

void SparseSums::clear() {
  for (const Index column : columns()) room_.sums[column] = 0;
  size_ = 0;
}

SparseRow SparseSums::product(SparseRow weights, SparseView table) {
  Offset terms = 0;
  for (const Index row : weights.indices) terms += table.row_size(row);
  // A vector pass over all the sums then costs less than noting each column.
  const bool reaches_many = 8 * terms > table.columns;
  // Nothing may throw once the sums are in use.
  const std::size_t most = (reaches_many ? table.columns : terms) + kernels::tile_rows;
  room_in(room_.reached, most);
  room_in(room_.values, most);
  float* const sums = room_.sums.data();
  constexpr Index most_cached_sums = 100'000;
  for (std::size_t j = 0; j < std::min<std::size_t>(weights.size(), 2); ++j)
    prefetch(table.row(weights.indices[j]));
  for (std::size_t j = 0; j < weights.size(); ++j) {
    if (j + 2 < weights.size()) prefetch(table.row(weights.indices[j + 2]));
    if (j + 1 < weights.size() && table.columns > most_cached_sums) {
      for (const Index column : table.row(weights.indices[j + 1]).indices)
        __builtin_prefetch(&sums[column]);
    }
    const SparseRow row = table.row(weights.indices[j]);
    const float weight = weights.values[j];
    if (reaches_many) {
      for (std::size_t i = 0; i < row.size(); ++i) sums[row.indices[i]] += weight * row.values[i];
    } else {
      add(weight, row);
    }
  }
  return reaches_many ? take_all(table.columns) : take_reached();
}

// A sum that came back to 0 on the way was noted twice, and is 0 the second time.
SparseRow SparseSums::take_reached() {
  auto& [sums, reached, values] = room_;
  std::size_t kept = 0;
  for (const Index column : columns()) {
    reached[kept] = column;
    values[kept] = std::exchange(sums[column], 0);
    kept += values[kept] != 0 ? 1 : 0;
  }
  size_ = 0;
  return {{reached.data(), kept}, {values.data(), kept}};
}

SparseRow SparseSums::take_all(Index columns) {
  auto& [sums, reached, values] = room_;
  const std::size_t kept =
      kernels::take_nonzero({sums.data(), columns}, reached.data(), values.data());
  return {{reached.data(), kept}, {values.data(), kept}};
}

}  // namespace sparserec
