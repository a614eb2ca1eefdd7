// What having an item says of a user. Item j has a vector y_j, and user u the sum
//   z_u = Σ_{j ∈ N(u)} y_j / √|N(u)|, that is Z = N Y,
// over all of their interactions, rated or not.
#pragma once

#include <cmath>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "recommend/scorers/ridge_fold_in.hpp"
#include "recommend/training_data.hpp"

namespace sparserec {

inline float implicit_weight(std::size_t count) { return 1 / std::sqrt(static_cast<float>(count)); }

/// vector += z_u
void add_implicit_sum(MatrixView implicit, std::span<const Index> items, std::span<float> vector);

/// Seeks the Y that minimises Σ λ(n_u) |w_u − z_u|² + λ_y Σ |y_j|², while the w_u keep moving.
class ImplicitRegression {
 public:
  /// Y starts at 0. It borrows the data and the context.
  ImplicitRegression(const TrainingData& data, std::size_t rank, Penalty user_penalty,
                     double implicit_penalty, const Context& context);

  /// Steps of preconditioned conjugate gradients, at two sparse products each.
  void approach(MatrixView users, std::size_t steps);

  MatrixView sums() const { return sums_; }
  Matrix release() && { return std::move(implicit_); }

 private:
  const Context& context_;
  float penalty_;
  std::vector<float> weights_;         // N's values.
  SparseView by_user_;                 // N
  SparseMatrix by_item_;               // NᵀΛ
  std::vector<float> user_penalties_;  // Λ
  std::vector<float> diagonal_;        // Of NᵀΛN + λ_y
  Matrix implicit_;
  Matrix sums_;
  Matrix per_user_;  // Scratch.
};

}  // namespace sparserec
