// Parallel SGD without races (Gemulla, Nijkamp, Haas and Sismanis 2011). Users fall into stripes,
// and items into as many bands. The cells of a diagonal share no user and no item, so they run at
// once, and the diagonals take turns. The data's size alone fixes the grid.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "base/function_ref.hpp"
#include "base/random.hpp"
#include "kernels/descent.hpp"
#include "sparserec/context.hpp"
#include "sparserec/sparse_matrix.hpp"

namespace sparserec {

struct Cell {
  std::size_t stripe = 0;
  std::size_t band = 0;
};

class Grid {
 public:
  /// More bands would feed more threads, but they also make the runs shorter.
  static constexpr std::size_t max_side = 64;

  explicit Grid(SparseView matrix);

  /// The number of stripes, and of bands.
  std::size_t side() const { return side_; }
  /// Cells count from 0 to side².
  std::size_t number(Cell cell) const { return cell.stripe * side_ + cell.band; }

  /// Stripes have about equally many entries, and each draws on all parts of the matrix.
  void for_each_user(std::size_t stripe, FunctionRef<void(Index)> visit) const;

  /// The sum of `work` over all cells, with the diagonals in a random order.
  double sweep(Random random, const Context& context, FunctionRef<double(Cell)> work) const;

 private:
  std::size_t side_;
  std::vector<Index> pieces_;  // Bounds of ranges of users, which are dealt to the stripes in turn.
};

/// The entries of each cell. A band is a range of items, so a user's entries in it are a run of
/// their row, and no rating is copied.
class RatingGrid {
 public:
  RatingGrid(SparseView ratings, std::span<const Index> item_counts, const Context& context);

  double sweep(Random random, const Context& context,
               FunctionRef<double(std::span<const kernels::Run>)> work) const;

 private:
  Grid grid_;
  std::vector<std::vector<kernels::Run>> cells_;
};

}  // namespace sparserec
