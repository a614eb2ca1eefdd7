// Orthonormal vectors, added a block at a time.
#pragma once

#include <cstddef>
#include <vector>

#include "base/matrix.hpp"
#include "base/random.hpp"
#include "sparserec/context.hpp"

namespace sparserec {

/// T is float or double. Each block is a matrix of its own, so growing copies nothing. Among
/// several processes, each holds some of the vectors' coordinates.
template <class T>
class Basis {
 public:
  struct Blocks {
    std::size_t begin = 0;
    std::size_t end = 0;
  };

  Basis(std::size_t length, const Context& context);

  std::size_t length() const { return length_; }
  /// The number of vectors from block `first` on.
  std::size_t size(std::size_t first = 0) const;
  const std::vector<BasicMatrix<T>>& blocks() const { return blocks_; }

  /// Adds the Q of W = QR, for the part of W outside the basis. A column that depends on the others
  /// gives way to a random direction, so there must be room for them all.
  /// W is known to be orthogonal to the `skipped` blocks, unless it proves ill-conditioned.
  void append(BasicMatrix<T> w, Blocks skipped = {});
  /// Adds random directions until there are `count` vectors.
  void extend_to(std::size_t count);
  /// Replaces the blocks from `first` on with orthonormal combinations of them.
  void replace(std::size_t first, BasicMatrix<T> vectors);

  /// With Q all the blocks but the `skipped`: subtracts Q Qᵀ W from W, and returns Qᵀ W.
  BasicMatrix<T> project_out(Blocks skipped, MatrixSpan<T> w) const;
  /// Q Y
  BasicMatrix<T> combine(std::size_t first, MatrixSpan<const T> y) const;
  /// All the vectors, as one matrix.
  BasicMatrix<T> join() &&;

  /// Adds to a column a random vector whose norm is near `norm`.
  void perturb(MatrixSpan<T> w, std::size_t column, double norm);

 private:
  /// One pass of Gram–Schmidt and Cholesky QR. Returns whether it was enough.
  bool orthonormalize(BasicMatrix<T>& w, Blocks skipped);
  /// Fills `to` with the blocks from `first` on, side by side, from row `first_row` down.
  void gather(std::size_t first, std::size_t first_row, MatrixSpan<T> to) const;

  std::size_t length_;
  const Context& context_;
  Random random_;
  std::vector<BasicMatrix<T>> blocks_;
};

}  // namespace sparserec
