// Scores a tile by Pearson's or Spearman's correlation, where the values take few levels.
// kernels/contingency.hpp has the method.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "kernels/contingency.hpp"
#include "similarity/entries.hpp"
#include "similarity/gram.hpp"
#include "similarity/measure.hpp"

namespace sparserec {

class TileCorrelations {
 public:
  /// All 0 between calls.
  using Workspace = Buffer<std::uint8_t>;

  /// The distinct values, ascending; or nothing, if counting them would not pay or would lose
  /// digits.
  static std::optional<std::vector<float>> levels_of(const Entries& entries, double multiplications,
                                                     const Context& context);

  TileCorrelations(Entries entries, const Places& places, std::span<const float> levels,
                   const Measure& measure, const Context& context);

  double bytes_of_workspace() const { return 1.0 * users_ * kernels::tile_rows; }
  /// As ScoreTile.
  void score(Tile tile, Workspace& workspace, std::span<float> scores) const;

 private:
  std::size_t users_;
  Measure measure_;
  std::vector<double> values_;  // Of the levels, less the lowest.
  std::vector<Offset> offsets_;
  std::vector<Index> columns_;  // Users, as Places orders them.
};

}  // namespace sparserec
