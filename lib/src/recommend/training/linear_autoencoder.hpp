// The closed form that EASE (Steck 2019) shares with EDLAE (Steck 2020), RLAE (Moon et al. 2023)
// and DAN (Park et al. 2025). With n the sums of X's rows and columns:
//
//   P = (Xᵀ diag(n_u^−β) X + diag λ_i)⁻¹, where λ_i = λ + n_i p / (1 − p)
//   B_ji = −P_ji max(λ_i, (1 − ξ) / P_ii) (n_j / n_i)^α, off the diagonal
//
// In terms of A = diag(n_u^−β/2) X diag(λ_i^−½) and Q = (AᵀA + I)⁻¹, that is
// B_ji = −Q_ji (c_j / c_i) max(1, (1 − ξ) / Q_ii), where c_i = n_i^α / √λ_i.
#pragma once

#include <algorithm>
#include <vector>

#include "recommend/training_data.hpp"
#include "similarity/neighborhoods.hpp"

namespace sparserec {

std::vector<Parameter> autoencoder_parameters();
void resolve_autoencoder(Settings& settings, const TrainingData& data);

class AutoencoderScales {
 public:
  /// Turns X into A.
  AutoencoderScales(Bipartite& graph, const Settings& settings, const Context& context);

  float source(Index item) const { return sources_[item]; }
  /// `diagonal` is Q_ii.
  float target(Index item, float diagonal) const {
    return std::max(1.0F, constraint_ / diagonal) / sources_[item];
  }

 private:
  std::vector<float> sources_;  // c
  float constraint_;            // 1 − ξ
};

}  // namespace sparserec
