// The examples of pairwise ranking, laid out on the grid.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "recommend/training/grid.hpp"

namespace sparserec {

/// A user who has every item has no other to set against it, so a draw gives up after this many.
inline constexpr int max_tries_for_other = 16;

/// Both items of a preference have to lie in one band. The bands are drawn anew for each epoch, so
/// any two items meet as often as any other two.
class PreferenceGrid {
 public:
  /// It borrows the matrix, whose values are the chances that an entry takes part in a sweep.
  explicit PreferenceGrid(SparseView chosen);

  /// Sets each entry against a random item that its user has not, and returns the sum of `work`
  /// over the cells. Each cell comes in a random order.
  double sweep(const Random& random, const Context& context,
               FunctionRef<double(std::span<const kernels::Preference>)> work);

 private:
  void draw_bands(Random random);
  std::span<const Index> band(std::size_t number) const;
  void draw_stripe(std::size_t stripe, Random random);

  SparseView chosen_;
  Grid grid_;
  std::vector<Index> items_;  // Band by band.
  std::vector<std::uint8_t> band_of_;
  std::vector<std::vector<kernels::Preference>> cells_;
};

}  // namespace sparserec
