// The product A Aᵀ of a matrix with itself, under an overlap formula, row by row.
//
// Most of its work lies in the heavy rows, such as popular items, which overlap with almost every
// other. They are spread out dense, a tile at a time, and each lighter row is scored against a
// whole tile with vector instructions. Those scores are kept, within a budget, and by symmetry
// serve both rows of a pair. Only pairs of light rows are left to the sparse product.
#pragma once

#include <vector>

#include "similarity/product.hpp"
#include "similarity/selection.hpp"

namespace sparserec {

class Gram {
 public:
  struct Workspace {
    Candidates candidates;
    std::vector<float> scores;
  };

  /// Borrows the rows and their schedule.
  Gram(SparseView rows, const Schedule& schedule, kernels::Formula formula,
       const kernels::Support& support, const Context& context);
  Gram(const Gram&) = delete;
  Gram& operator=(const Gram&) = delete;

  /// Fastest in the order of the schedule. The scores live in `workspace`.
  RowScores score(Index row, Workspace& workspace) const;

 private:
  struct TileWorkspace {
    Buffer<float> tile;
    Buffer<float> sums;
    std::vector<Offset> next;
  };

  std::vector<float> score_tile(std::size_t first, TileWorkspace& workspace) const;
  SparseRow take_entries_before(std::size_t end_column, Index row, Offset& next) const;
  SparseMatrix light_rows(const Context& context) const;

  SparseView rows_;
  std::span<const Index> order_;  // Heaviest first.
  std::vector<Index> place_;      // The inverse of order_.
  kernels::Formula formula_;
  kernels::Support support_;
  std::size_t heavy_ = 0;
  // For each tile, the scores of its rows with its first row, then the next in order, and so on.
  std::vector<std::vector<float>> tile_scores_;
  SparseMatrix light_columns_;
  ProductIndex light_;
};

}  // namespace sparserec
