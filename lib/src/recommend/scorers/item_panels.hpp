// Item factors packed for ranking, longest vector first. Since p·q ≤ ‖p‖‖q‖, a query can stop at
// the first tile from which no item could still enter its list. The lists are exact.
#pragma once

#include <span>

#include "data/arrays.hpp"
#include "kernels/panels.hpp"
#include "recommend/scorer.hpp"

namespace sparserec {

class ItemPanels {
 public:
  /// `biases` may be empty.
  static void store(MatrixView factors, std::span<const float> biases, const Context& context,
                    Arrays& arrays);

  ItemPanels(const Arrays& arrays, Index items, std::size_t rank);
  /// Panels of some items, with a row of `factors` and perhaps a bias for each.
  static ItemPanels of(std::span<const Index> items, MatrixView factors,
                       std::span<const float> biases);

  /// Offers offset + b_i + vector · q_i to each query's sink.
  void rank(std::vector<kernels::PanelQuery> queries, std::vector<ScoreSink*> sinks) const;

 private:
  Arrays owned_;  // Unless they are a model's.
  std::size_t rank_;
  std::span<const Index> order_;
  std::span<const float> panels_;
  std::span<const float> norm_bounds_;  // For each tile, the largest from it to the end.
  std::span<const float> bias_bounds_;
};

}  // namespace sparserec
