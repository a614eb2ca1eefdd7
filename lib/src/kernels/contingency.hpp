// Correlations between rows whose values take few levels, as ratings do. The table that counts each
// pair of levels over an overlap holds all that Pearson's or Spearman's needs, and a tile's rows
// are counted at once, a byte each.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "kernels/overlap.hpp"

namespace sparserec::kernels {

inline constexpr std::size_t most_levels = 20;
/// So many of a tile's levels are counted in one pass over a row.
inline constexpr std::size_t levels_in_pass = 5;

/// Row r has level a in the columns from offsets[r × levels + a] up to the next offset.
struct LevelRows {
  std::size_t levels = 0;
  const Offset* offsets = nullptr;
  const Index* columns = nullptr;
  /// Of the levels, ascending. With none, their mean ranks within each overlap stand for them.
  const double* values = nullptr;
};

/// Scores the first rows, as many as `scores` covers, against each of a tile's. For each column,
/// `tile` has a byte for each of its rows: 1 + its level, or 0.
void correlate_with_tile(const LevelRows& rows, const std::uint8_t* tile, const Support& support,
                         std::span<float> scores);

}  // namespace sparserec::kernels
