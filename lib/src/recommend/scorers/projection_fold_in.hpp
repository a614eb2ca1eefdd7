// p_u = Σ_j x_uj w_j: a history is folded in by one product, with no system to solve. With both w_j
// and q_j the rows of V, the scores x V Vᵀ are the history's projection on the singular vectors.
#pragma once

#include <memory>

#include "recommend/biases.hpp"
#include "recommend/decay.hpp"
#include "recommend/scorers/factors.hpp"

namespace sparserec {

/// x_uj is 1 for each positive item. `weights` holds the w_j, and `items` the q_j.
std::unique_ptr<FoldIn> projection_fold_in(MatrixView weights, MatrixView items, Decay decay);

/// x_uj is each rating's residual from the baseline, which also gives b_u, and w_j is q_j.
std::unique_ptr<FoldIn> projection_fold_in(const Baseline& baseline, MatrixView items);

}  // namespace sparserec
