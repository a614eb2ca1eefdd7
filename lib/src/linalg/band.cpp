// Spectrum slicing (Grimes, Lewis and Simon 1994). The signs of the pivots of T − σI count the
// eigenvalues above σ, so bisection cuts the spectrum into slices of known content. In each,
// Spectra iterates on (T − σI)⁻¹, which the band makes cheap. Slices run in parallel, their small
// bases cost little to keep orthogonal, and the count exposes a missed copy of a repeated value.
#include "linalg/band.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>
#include <limits>
#include <optional>
#include <span>

#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "base/random.hpp"
#include "linalg/spectra.hpp"

namespace sparserec {
namespace {

using Vector = Eigen::VectorXd;

constexpr std::size_t slice_size = 16;
/// The relative error beyond which a pair is rejected.
constexpr double slack = 1e-7;

Eigen::Map<const Vector> as_vector(const double* values, std::size_t count) {
  return {values, static_cast<Eigen::Index>(count)};
}

/// The entries of T under its diagonal in column j.
Eigen::Map<const Vector> below(const SymmetricBand& band, std::size_t j) {
  return as_vector(&band(j, j) + 1, std::min(band.width(), band.size() - 1 - j));
}

/// T − σI = L D Lᵀ, with D on the diagonal. Pivoting would widen the band; without it a rare shift
/// loses digits, which is why every pair is checked against T itself.
SymmetricBand factorize(SymmetricBand band, double shift) {
  const std::size_t size = band.size();
  for (std::size_t j = 0; j < size; ++j) {
    double* column = &band(j, j);
    column[0] -= shift;
    if (column[0] == 0) column[0] = -shift * std::numeric_limits<double>::epsilon();
    const double inverse = 1 / column[0];
    const std::size_t reach = std::min(band.width(), size - 1 - j);
    for (std::size_t i = 1; i <= reach; ++i) {
      const double multiplier = column[i] * inverse;
      double* later = &band(j + i, j + i);
      for (std::size_t k = i; k <= reach; ++k) later[k - i] -= multiplier * column[k];
      column[i] = multiplier;
    }
  }
  return band;
}

/// The eigenvalues in (low, high]: those from number `first` up to `last`.
struct Slice {
  double low;
  double high;
  std::size_t first;
  std::size_t last;
};

/// The upper part of a slice that is too full or too wide. The cut keeps clear of every value,
/// since close values on its two sides would get vectors that are not orthogonal.
std::optional<Slice> upper_part(const SymmetricBand& band, const Slice& slice) {
  const double widest = slice.last - slice.first <= slice_size ? 1.5 : 1 + 1e-4;
  if (slice.high <= widest * slice.low) return std::nullopt;
  for (const double share : {0.5, 0.45, 0.55, 0.4, 0.6}) {
    const double cut = std::lerp(std::log(slice.low), std::log(slice.high), share);
    const std::size_t above = band.count_above(std::exp(cut + 4 * slack));
    if (above != slice.last && above != band.count_above(std::exp(cut - 4 * slack))) continue;
    return Slice{std::exp(cut), slice.high, slice.first,
                 std::clamp(above, slice.first, slice.last)};
  }
  return std::nullopt;
}

// The cuts depend on T and the floor alone, so two ranges agree on the slices that they share.
void bisect(const SymmetricBand& band, const PairRange& range, const Slice& slice,
            std::vector<Slice>& slices) {
  if (std::max(slice.first, range.first) >= std::min(slice.last, range.last)) return;
  if (const std::optional<Slice> upper = upper_part(band, slice)) {
    bisect(band, range, *upper, slices);
    bisect(band, range, {slice.low, upper->low, upper->last, slice.last}, slices);
  } else {
    slices.push_back(slice);
  }
}

void deflate(const std::vector<RitzPair>& found, Eigen::Ref<Vector> x) {
  for (const RitzPair& pair : found) {
    const auto y = as_vector(pair.vector.data(), pair.vector.size());
    x -= y.dot(x) * y;
  }
}

/// Spectra's operator: h (T − σI)⁻¹ away from the pairs found so far, where h is half the slice's
/// width, so that the values wanted are those of size 1 or more. Two more coordinates have lesser
/// values of their own: Spectra cannot yield all of a matrix's pairs, nor start from an
/// eigenvector.
class ShiftInverse {
 public:
  ShiftInverse(const SymmetricBand& band, double shift, double half_width,
               const std::vector<RitzPair>& found)
      : factor_(factorize(band, shift)), half_width_(half_width), found_(found) {}

  Eigen::Index rows() const { return static_cast<Eigen::Index>(factor_.size()) + 2; }

  void operator()(std::span<const double> input, std::span<double> output) const {
    const Eigen::Index size = rows() - 2;
    Eigen::Map<Vector> x(output.data(), size);
    x = half_width_ * as_vector(input.data(), size);
    deflate(found_, x);
    for (Eigen::Index j = 0; j < size; ++j) {
      const auto column = below(factor_, j);
      x.segment(j + 1, column.size()) -= x[j] * column;
    }
    for (Eigen::Index j = size; j-- > 0;) {
      const auto column = below(factor_, j);
      x[j] = x[j] / factor_(j, j) - column.dot(x.segment(j + 1, column.size()));
    }
    deflate(found_, x);
    output[size] = input[size] / 2;
    output[size + 1] = input[size + 1] / -4;
  }

 private:
  SymmetricBand factor_;
  double half_width_;
  const std::vector<RitzPair>& found_;
};

/// Up to `count` eigenvectors of the values of largest size.
std::vector<std::vector<double>> dominant_vectors(const ShiftInverse& inverse, std::size_t count,
                                                  double accuracy, Random random) {
  std::vector<double> start(inverse.rows());
  for (double& value : start) value = random.uniform() - 0.5;
  const EigenSearch search{.count = count,
                           .basis = std::min(2 * count + 16, start.size()),
                           .accuracy = accuracy,
                           .by_size = true};
  return spectra_eigenvectors(inverse, start, search);
}

/// Adds `y` to `found` if it is a new eigenvector of this slice.
void admit(const SymmetricBand& band, const Slice& slice, Vector y, std::vector<RitzPair>& found) {
  deflate(found, y);
  if (!(y.norm() > 0.5)) return;
  y.normalize();

  const Eigen::Index size = y.size();
  const auto width = static_cast<Eigen::Index>(band.width());
  Vector image = Vector::Zero(size + width);
  for (Eigen::Index j = 0; j < size; ++j) {
    image.segment(j, width + 1) += y[j] * as_vector(&band(j, j), width + 1);
    image[j] += below(band, j).dot(y.segment(j + 1, below(band, j).size()));
  }
  const double value = y.dot(image.head(size));
  if (value > slice.low * (1 - slack) && value < slice.high * (1 + slack) &&
      (image.head(size) - value * y).norm() < slack * value) {
    found.push_back({value, image.tail(width).norm(), {y.begin(), y.end()}});
  }
}

std::vector<RitzPair> solve_slice(const SymmetricBand& band, const Slice& slice, double accuracy,
                                  Random random) {
  constexpr int max_failures = 8;
  const std::size_t count = slice.last - slice.first;
  const double half_width = (slice.high - slice.low) / 2;
  std::vector<RitzPair> found;
  for (int failures = 0; found.size() < count;) {
    if (failures == max_failures) {
      fail(ErrorCode::numerical, "the singular values near {:.6g} did not converge",
           std::sqrt(slice.high));
    }
    // After a failure the shift moves. Values from outside may then come first, so ask for more.
    const std::size_t before = found.size();
    const double shift = slice.low + half_width * (1 + failures * (random.uniform() - 0.5) / 16);
    const std::size_t asked =
        std::min(std::min(count - before, slice_size) + failures, band.size());
    for (const std::vector<double>& vector :
         dominant_vectors({band, shift, half_width, found}, asked, accuracy, random.at(before))) {
      if (found.size() < count) admit(band, slice, as_vector(vector.data(), band.size()), found);
    }
    failures = found.size() == before ? failures + 1 : 0;
  }
  std::ranges::sort(found, std::greater{}, &RitzPair::value);
  return found;
}

}  // namespace

double SymmetricBand::trace() const {
  double sum = 0;
  for (std::size_t j = 0; j < size(); ++j) sum += (*this)(j, j);
  return sum;
}

double SymmetricBand::bound() const {
  Vector sums = Vector::Zero(static_cast<Eigen::Index>(size()));
  for (Eigen::Index j = 0; j < sums.size(); ++j) {
    const auto column = below(*this, j);
    sums[j] += std::abs((*this)(j, j)) + column.cwiseAbs().sum();
    sums.segment(j + 1, column.size()) += column.cwiseAbs();
  }
  return sums.maxCoeff<Eigen::PropagateNaN>();
}

std::size_t SymmetricBand::count_above(double value) const {
  const SymmetricBand factor = factorize(*this, value);
  std::size_t count = 0;
  for (std::size_t j = 0; j < size(); ++j) count += factor(j, j) > 0 ? 1 : 0;
  return count;
}

std::vector<RitzPair> ritz_pairs(const SymmetricBand& band, const PairRange& range,
                                 const Context& context) {
  // No round factor, so that no cut falls on a value that equals the bound.
  const Slice whole{range.floor, 1.0137 * band.bound(), 0, band.count_above(range.floor)};
  std::vector<Slice> slices;
  bisect(band, range, whole, slices);

  const Random random(context.seed, "slices of a spectrum");
  std::vector<std::vector<RitzPair>> parts(slices.size());
  parallel_for(context, slices.size(), 1, [&](Block block) {
    const Slice& slice = slices[block.number];
    parts[block.number] = solve_slice(band, slice, range.accuracy, random.at(slice.first));
  });

  std::vector<RitzPair> pairs;
  for (std::vector<RitzPair>& part : parts) std::ranges::move(part, std::back_inserter(pairs));
  if (!slices.empty()) pairs.erase(pairs.begin(), pairs.begin() + (range.first - slices[0].first));
  return pairs;
}

}  // namespace sparserec
