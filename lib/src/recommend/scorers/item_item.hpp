// s_ui = Σ_j x_uj W_ji over the history's positive items j: the scorer of every model that learns
// a weight from each item to others.
#pragma once

#include <memory>

#include "base/matrix.hpp"
#include "recommend/scorer.hpp"

namespace sparserec {

/// x_uj from the query's value: a count on implicit data, and otherwise 1.
using HistoryWeight = float (*)(float value);
inline float unit_weight(float /*value*/) { return 1; }

/// Items that no weight reaches are left to the fallback. Row j also lists j's similar items.
std::unique_ptr<Scorer> item_item_scorer(SparseView weights, HistoryWeight weight = unit_weight);

/// Row and column k stand for `items[k]`, which ascend. Other items are left to the fallback.
std::unique_ptr<Scorer> item_item_scorer(MatrixView weights, std::span<const Index> items,
                                         HistoryWeight weight = unit_weight);

}  // namespace sparserec
