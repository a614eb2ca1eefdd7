// Householder's reduction, and then implicit QL steps (Golub and Van Loan, section 8.3). The steps'
// rotations are recorded, so that the threads can each apply them to some columns, in cache.
// Alternating least squares waits for this twice an epoch, and Eigen's solver is slower.
#include "linalg/spectrum.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "kernels/eigen.hpp"
#include "linalg/top_k.hpp"

namespace sparserec {
namespace {

/// Symmetric, with entries of size 1 at most.
struct Tridiagonal {
  std::vector<double> diagonal;
  std::vector<double> coupling;
  std::vector<kernels::Rotation> rotations;

  /// Returns whether the diagonal came to hold the eigenvalues.
  bool diagonalize() {
    std::size_t steps_left = 30 * diagonal.size();
    for (std::size_t first = 0; first < diagonal.size();) {
      std::size_t last = first;
      while (last + 1 < diagonal.size() && !is_cut_after(last)) ++last;
      if (last == first) {
        ++first;
      } else if (steps_left-- == 0) {
        return false;
      } else {
        step(first, last);
      }
    }
    return true;
  }

  bool is_cut_after(std::size_t i) const {
    const double beside = std::abs(diagonal[i]) + std::abs(diagonal[i + 1]) + 1e-30;
    return std::abs(coupling[i]) <= std::numeric_limits<double>::epsilon() * beside;
  }

  /// Chases the bulge of Wilkinson's shift from the last row up to the first.
  void step(std::size_t first, std::size_t last) {
    const double slope = (diagonal[first + 1] - diagonal[first]) / (2 * coupling[first]);
    const double shift =
        diagonal[first] - coupling[first] / (slope + std::copysign(std::hypot(slope, 1), slope));
    double pivot = diagonal[last] - shift;
    double c = 1;
    double s = 1;
    double moved = 0;
    for (std::size_t i = last; i-- > first;) {
      const double bulge = s * coupling[i];
      const double kept = c * coupling[i];
      const double length = std::sqrt(bulge * bulge + pivot * pivot);
      coupling[i + 1] = length;
      s = length > 0 ? bulge / length : 0;
      c = length > 0 ? pivot / length : 1;
      const double lower = diagonal[i + 1] - moved;
      const double mixed = (diagonal[i] - lower) * s + 2 * c * kept;
      moved = s * mixed;
      diagonal[i + 1] = lower + moved;
      pivot = c * mixed - kept;
      rotations.push_back({c, s, i});
    }
    diagonal[first] -= moved;
    coupling[first] = pivot;
    coupling[last] = 0;
  }
};

}  // namespace

Spectrum::Spectrum(const SmallMatrix& symmetric, const Context& context)
    : vectors(symmetric.rows(), symmetric.rows()) {
  const std::size_t n = symmetric.rows();
  double scale = std::numeric_limits<double>::min();
  for (std::size_t i = 0; i < n; ++i) scale = std::max(scale, std::abs(symmetric(i, i)));
  SmallMatrix reflections(n, n);
  for (std::size_t i = 0; i < n; ++i) {
    for (std::size_t j = 0; j <= i; ++j)
      reflections(i, j) = reflections(j, i) = symmetric(i, j) / scale;
  }
  Tridiagonal t{std::vector<double>(n), std::vector<double>(n)};
  t.rotations.reserve(n * n);
  kernels::tridiagonalize(reflections, t.diagonal, t.coupling);
  if (!t.diagonalize() || !std::isfinite(scale))
    fail(ErrorCode::numerical, "the eigenvalues of a {0} × {0} matrix did not converge", n);

  const std::vector<Index> order = descending_order(t.diagonal);
  values = mapped(order, [&](Index k) { return std::max(scale * t.diagonal[k], 0.0); });
  parallel_for(context, n, line_floats, [&](Block rows) {
    SmallMatrix columns(n, rows.size());
    for (std::size_t j = 0; j < rows.size(); ++j) columns(rows.begin + j, j) = 1;
    kernels::apply_eigenbasis(reflections, t.rotations, columns);
    for (std::size_t j = 0; j < rows.size(); ++j) {
      for (std::size_t k = 0; k < n; ++k) vectors(rows.begin + j, k) = columns(order[k], j);
    }
  });
}

SmallMatrix Spectrum::power(double exponent) const {
  SmallMatrix scaled = transposed(vectors);
  for (std::size_t k = 0; k < values.size(); ++k) {
    const double factor = std::pow(values[k], exponent);
    for (double& value : scaled.row(k)) value *= factor;
  }
  return vectors * scaled;
}

}  // namespace sparserec
