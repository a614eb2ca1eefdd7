#include "linalg/drift.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "base/parallel.hpp"
#include "linalg/products.hpp"

namespace sparserec {

template <class T>
DriftProbes<T>::DriftProbes(std::size_t length, std::size_t expected_blocks, const Context& context)
    : context_(context),
      random_(context.seed, "probes of drift"),
      tier_blocks_(block_count(expected_blocks, tiers)),
      probes_(length, tiers, context) {}

template <class T>
void DriftProbes<T>::add(MatrixSpan<const T> block) {
  const std::size_t tier = std::min(blocks_++ / tier_blocks_, tiers - 1);
  BasicMatrix<T> signs(block.columns, tiers);
  for (std::size_t j = 0; j < block.columns; ++j) signs(j, tier) = random_.below(2) == 0 ? 1 : -1;
  multiply(block, signs, probes_, context_, Update::add);
}

template <class T>
std::size_t DriftProbes<T>::blocks_to_project(MatrixSpan<const T> w) {
  const double allowed = 32 * std::numeric_limits<T>::epsilon();
  BasicMatrix<T> overlaps(tiers, w.columns);
  multiply_transposed(probes_, w, overlaps, context_);
  BasicMatrix<T> gram(w.columns, w.columns);
  multiply_transposed(w, w, gram, context_);
  std::size_t end = 0;
  for (std::size_t tier = 0; tier < tiers; ++tier) {
    double squares = 0;
    for (std::size_t j = 0; j < w.columns; ++j)
      squares += double{overlaps(tier, j)} * overlaps(tier, j) / gram(j, j);
    const double drift = std::sqrt(squares);
    // Drift spreads to the next tier, so that one is held to less.
    if (!(drift <= (end > 0 && end == tier ? allowed / 4 : allowed))) end = tier + 1;
  }
  const std::size_t drifting = end == tiers ? blocks_ : std::min(end * tier_blocks_, blocks_);
  // The next block inherits the drift of the one before this, so it is projected too.
  return std::max(drifting, std::exchange(owed_, drifting));
}

template class DriftProbes<float>;
template class DriftProbes<double>;

}  // namespace sparserec
