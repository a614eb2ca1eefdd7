// The scores of `sequence`. The item j that stands d steps back in the history has the weight
// w_d = step_decay^d (1 + d)^−step_power, times the links across the pauses since. With T the
// transitions, n the items' counts and A the items with like attributes:
//
//   first hop   f_i = Σ_d w_d n_j^−source_damping T_ji, scaled to a largest of 1
//   second hop  h_i = Σ_k f_k T_ki / max T_k, over the k with the largest f, and over Σ_k f_k
//   score       s_i = f_i + second_hop h_i + attributes Σ_d w_d A_ji / Σ_d w_d
//                     + repeat × repeat_decay^d, for the latest d at which i itself stands
#pragma once

#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "recommend/scorer.hpp"
#include "recommend/scorers/sparse_sums.hpp"
#include "recommend/steps.hpp"

namespace sparserec {

struct SequenceRules {
  // Those that shape the transitions.
  double gap_decay = 0;
  double backward = 0;
  double length_damping = 0;
  double target_damping = 0;
  double time_power = 0;
  double saturation = 0;
  // Those of a query alone.
  double step_decay = 0;
  double step_power = 0;
  double source_damping = 0;
  double second_hop = 0;
  double attributes = 0;
  double repeat = 0;
  double repeat_decay = 0;

  /// What crosses a pause between two steps: (1 + minutes)^−time_power.
  float link(Time earlier, Time later) const {
    if (time_power == 0 || later <= earlier) return 1;
    return std::pow(1 + static_cast<float>(later - earlier) / 60, static_cast<float>(-time_power));
  }
};

/// Steps further back than this count for nothing.
inline constexpr std::size_t transition_steps = 40;

/// It borrows the tables, whose values are positive.
struct Transitions {
  SequenceRules rules;
  SparseView next;   ///< T
  SparseView alike;  ///< A
  std::span<const Index> counts;

  /// Adds each s_i to empty sums, times a unit that it returns. The steps come latest first.
  float score(std::span<const Step> steps, SparseSums& sums) const;
  Explanation explain(std::span<const Step> steps, Index item) const;
};

}  // namespace sparserec
