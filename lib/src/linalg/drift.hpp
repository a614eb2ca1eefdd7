// Partial reorthogonalisation (Simon 1984). A new Lanczos block drifts only towards Ritz vectors
// that have converged, and fastest towards the first of them, which lie in the earliest blocks.
// Simon estimates that drift by a recurrence. Here it is measured: the blocks stand in 16 tiers,
// each with a probe that is a random combination of its vectors, so one thin product tells of them
// all.
#pragma once

#include <cstddef>

#include "base/matrix.hpp"
#include "base/random.hpp"
#include "sparserec/context.hpp"

namespace sparserec {

/// T is float or double. The context must outlive it.
template <class T>
class DriftProbes {
 public:
  DriftProbes(std::size_t length, std::size_t expected_blocks, const Context& context);

  /// Takes the run's blocks in order.
  void add(MatrixSpan<const T> block);
  /// How many of them, from the first on, `w` has to be made orthogonal to. Ask once for each step.
  std::size_t blocks_to_project(MatrixSpan<const T> w);

 private:
  static constexpr std::size_t tiers = line_floats;

  const Context& context_;
  Random random_;
  std::size_t tier_blocks_;  // The last tier takes all that are left.
  std::size_t blocks_ = 0;
  std::size_t owed_ = 0;
  BasicMatrix<T> probes_;
};

}  // namespace sparserec
