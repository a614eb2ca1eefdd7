// Scoring items that are packed in panels. A panel holds `panel_width` items side by side: a line
// of their biases, then a line for each factor. Vector lanes run across items, so a score is summed
// in the same order, to the same bits, whether its query comes alone or in a batch.
#pragma once

#include <cstddef>
#include <span>

#include "base/matrix.hpp"

namespace sparserec::kernels {

inline constexpr std::size_t panel_width = 32;

constexpr std::size_t panel_floats(std::size_t rank) { return (rank + 1) * panel_width; }

struct PanelQuery {
  const float* vector;
  float offset;
};

/// scores(q, i) = offset_q + bias_i + vector_q · factors_i, for the items of whole panels.
void score_panels(std::span<const PanelQuery> queries, std::span<const float> panels,
                  std::size_t rank, MatrixRef scores);

}  // namespace sparserec::kernels
