// Spectra's implicitly restarted Lanczos method, for any symmetric operator. It is slow to compile,
// so this is its one instantiation.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "base/function_ref.hpp"

namespace sparserec {

/// y = M x
using SymmetricProduct = FunctionRef<void(std::span<const double> x, std::span<double> y)>;

struct EigenSearch {
  std::size_t count = 0;  ///< Below `basis`.
  std::size_t basis = 0;  ///< The vectors that it holds, at most as many as they are long.
  double accuracy = 0;    ///< The residual allowed, over the value.
  bool by_size = false;   ///< A negative value counts by its size.
  std::size_t max_restarts = 300;
};

/// Those eigenvectors of the `count` largest values that converged, largest first. Spectra may miss
/// copies of a repeated value, and is wrong if M `start` is an eigenvector, so check what it gives.
std::vector<std::vector<double>> spectra_eigenvectors(SymmetricProduct product,
                                                      std::span<const double> start,
                                                      const EigenSearch& search);

}  // namespace sparserec
