// s_ui = Σ_j d_j W_ji over the history's positive items j, where d_j is 1 or j's decay: the scorer
// of every model that learns a weight from each item to others.
#pragma once

#include <memory>

#include "base/matrix.hpp"
#include "recommend/decay.hpp"
#include "recommend/scorer.hpp"

namespace sparserec {

/// Items that no weight reaches are left to the fallback. Row j also lists j's similar items.
std::unique_ptr<Scorer> item_item_scorer(SparseView weights, Decay decay);

/// Row and column k stand for `items[k]`, which ascend. Other items are left to the fallback.
std::unique_ptr<Scorer> item_item_scorer(MatrixView weights, std::span<const Index> items,
                                         Decay decay);

}  // namespace sparserec
