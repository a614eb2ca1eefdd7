// Scorers that put the items in the same order for everyone.
#pragma once

#include <memory>
#include <span>

#include "recommend/biases.hpp"
#include "recommend/scorer.hpp"

namespace sparserec {

/// s_ui = scores[i]
std::unique_ptr<Scorer> item_scorer(std::span<const float> scores);

/// r_ui = μ + b_u + b_i
std::unique_ptr<Scorer> bias_scorer(const Baseline& baseline);

}  // namespace sparserec
