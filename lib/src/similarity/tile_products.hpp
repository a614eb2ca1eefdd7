// Scores a tile under an overlap formula. Users stand in panels, fullest first. Where a tile has
// many entries in a panel it is spread out dense, and the lighter items stream past it under vector
// instructions. Elsewhere each of its entries visits the other items of its user.
#pragma once

#include <cstdint>
#include <vector>

#include "similarity/entries.hpp"
#include "similarity/gram.hpp"
#include "similarity/weighting.hpp"

namespace sparserec {

class TileProducts {
 public:
  struct Workspace {
    Buffer<float> tile;
    Buffer<float> sums;
    std::vector<kernels::SparseTerm> terms;
  };

  /// Borrows the places.
  TileProducts(Entries entries, const Places& places, const Weighting& weighting,
               kernels::Formula formula, const kernels::Support& support, const Context& context);

  /// About what it holds for each entry, among users and items of these sizes.
  static double bytes_per_entry(std::span<const Index> user_sizes,
                                std::span<const Index> item_sizes);

  double bytes_of_workspace() const;
  /// As ScoreTile.
  void score(Tile tile, Workspace& workspace, std::span<float> scores) const;

 private:
  /// The entries of some users, by place.
  struct Panel {
    std::span<const Index> users;
    std::vector<std::uint32_t> offsets;
    std::vector<std::uint16_t> columns;  ///< Among `users`.
    std::vector<float> values;
    /// The same by user, for only the places whose tiles are not spread: those below its columns.
    SparseMatrix by_user;
  };

  void cut_panels(SparseView matrix);
  void fill(Panel& panel, const Entries& entries) const;
  void weigh(const Weighting& weighting, const Context& context);
  static Index places_to_visit(const Panel& panel);
  static void list_by_user(Panel& panel);
  void add_dense(Tile tile, const Panel& panel, Workspace& workspace) const;
  void add_sparse(Tile tile, const Panel& panel, Workspace& workspace) const;

  const Places& places_;
  kernels::Formula formula_;
  kernels::Support support_;
  std::vector<Panel> panels_;
};

}  // namespace sparserec
