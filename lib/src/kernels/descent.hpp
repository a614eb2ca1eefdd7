// Steps of stochastic gradient descent on factors. A call runs on one thread, and takes a whole
// block of the data.
#pragma once

#include <cstddef>
#include <limits>
#include <span>

#include "base/matrix.hpp"
#include "sparserec/sparse_matrix.hpp"

namespace sparserec::kernels {

/// How one example moves a user or an item: x ← keep · x − step · ∂loss/∂x, which is how the
/// penalty comes in. The vector and the bias each have their pair.
struct LearningRate {
  float step = 0;
  float keep = 1;
  float bias_step = 0;
  float bias_keep = 1;
};

/// The users or the items.
struct Side {
  MatrixRef vectors;
  std::span<float> biases;
  std::span<const LearningRate> rates;
};

/// Consecutive entries of one user's row.
struct Run {
  Offset begin = 0;
  Index size = 0;
  Index user = 0;
};

/// The loss of a rating is ½ e², with e = r_ui − μ − b_u − b_i − p_u · q_i.
struct RatingDescent {
  SparseView ratings;
  float mean = 0;
  Side users;
  Side items;
  /// A larger |e| counts as this much, as under Huber's loss.
  float error_limit = std::numeric_limits<float>::infinity();
  /// If it has rows, each user's vector shrinks towards its row here, and not towards 0.
  MatrixView anchors;
  /// Whether each step ends by raising negative factors to 0. Not with anchors.
  bool non_negative = false;
};

/// A run's ratings go this many at a time, with their gradients taken at one point, so that none
/// waits for the one before. The last batch may be short.
inline constexpr std::size_t descent_batch = 4;

/// The first half of the runs and the second take turns, a batch each, so that the processor can
/// work on two users at once. No run is empty. Returns Σ e², with each e as it was limited.
double descend(const RatingDescent& descent, std::span<const Run> runs);

/// A user, an item that they have, and one that they have not.
struct Preference {
  Index user = 0;
  Index chosen = 0;
  Index other = 0;
};

/// The loss of a preference is −ln σ(x), with x = p_u · (q_i − q_j). Returns Σ σ(−x).
double descend_preferences(MatrixRef users, MatrixRef items, const LearningRate& rate,
                           std::span<const Preference> preferences);

}  // namespace sparserec::kernels
