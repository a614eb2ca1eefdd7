#include "linalg/basis.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "linalg/products.hpp"

namespace sparserec {
namespace {

constexpr std::size_t basis_stripe = 192;

/// The R that makes W R⁻¹ orthonormal.
struct Triangle {
  BasicMatrix<double> r;
  BasicMatrix<double> inverse;
  std::vector<std::size_t> dependent;  ///< Columns of which little but rounding error is left.
  double growth = 0;                   ///< How much R⁻¹ magnifies squared errors.
};

/// From WᵀW = RᵀR, and the squared norms that W's columns had before they were projected.
template <class T>
Triangle cholesky(const BasicMatrix<T>& gram, const std::vector<double>& norms) {
  constexpr double epsilon = std::numeric_limits<T>::epsilon();
  constexpr double underflow = std::numeric_limits<T>::min() / (epsilon * epsilon);
  const std::size_t width = gram.rows();
  Triangle result{converted<double>(gram.view()), {width, width}};
  BasicMatrix<double>& r = result.r;
  BasicMatrix<double>& inverse = result.inverse;
  for (std::size_t j = 0; j < width; ++j) inverse(j, j) = 1;

  for (std::size_t j = 0; j < width; ++j) {
    const double least = norms[j] > underflow ? 100 * epsilon * norms[j] : 1;
    const bool is_dependent = r(j, j) <= least;
    if (is_dependent) result.dependent.push_back(j);
    const double scale = 1 / std::sqrt(std::max(r(j, j), least));
    std::fill_n(&r(j, 0), j, 0);
    r(j, j) = 1 / scale;
    // A dependent column's row is rounding error, which elimination would magnify.
    for (std::size_t k = j + 1; k < width; ++k) r(j, k) *= is_dependent ? 0 : scale;
    for (std::size_t i = j + 1; i < width; ++i) {
      for (std::size_t k = i; k < width; ++k) r(i, k) -= r(j, i) * r(j, k);
    }
    double growth = 0;
    for (std::size_t i = 0; i <= j; ++i) {
      const double entry = inverse(i, j) *= scale;
      for (std::size_t k = j + 1; k < width; ++k) inverse(i, k) -= entry * r(j, k);
      growth += entry * entry * norms[i];
    }
    result.growth = std::max(result.growth, growth);
  }
  return result;
}

}  // namespace

template <class T>
Basis<T>::Basis(std::size_t length, const Context& context)
    : length_(length), context_(context), random_(context.seed, "new directions") {}

template <class T>
std::size_t Basis<T>::size(std::size_t first) const {
  std::size_t count = 0;
  for (std::size_t b = first; b < blocks_.size(); ++b) count += blocks_[b].columns();
  return count;
}

template <class T>
void Basis<T>::append(BasicMatrix<T> w, Blocks skipped) {
  constexpr int max_passes = 12;
  for (int pass = 1; !orthonormalize(w, pass == 1 ? skipped : Blocks{}); ++pass) {
    if (pass == max_passes) fail(ErrorCode::numerical, "the SVD's basis lost its orthogonality");
  }
  blocks_.push_back(std::move(w));
}

template <class T>
void Basis<T>::extend_to(std::size_t count) {
  while (size() < count) append({length_, std::min(line_floats, count - size())});
}

template <class T>
bool Basis<T>::orthonormalize(BasicMatrix<T>& w, Blocks skipped) {
  const BasicMatrix<T> removed = project_out(skipped, w);
  BasicMatrix<T> gram(w.columns(), w.columns());
  multiply_transposed(w, w, gram, context_);
  complete_sums(gram, context_);

  std::vector<double> norms(w.columns());
  for (std::size_t j = 0; j < w.columns(); ++j) norms[j] = gram(j, j);
  for (std::size_t i = 0; i < removed.rows(); ++i) {
    for (std::size_t j = 0; j < w.columns(); ++j) norms[j] += double{removed(i, j)} * removed(i, j);
  }
  const Triangle factor = cholesky(gram, norms);
  const bool is_enough = factor.dependent.empty() && factor.growth < 10;
  const BasicMatrix<T> inverse = converted<T>(factor.inverse.view());
  const BasicMatrix<T> r = converted<T>(factor.r.view());
  PerWorker<BasicMatrix<T>> stripes(context_);
  parallel_for(context_, length_, basis_stripe, [&](Block rows) {
    const MatrixSpan<T> own = w.ref().row_range(rows.begin, rows.end);
    const auto q = stripes.get(rows, basis_stripe, w.columns()).ref().row_range(0, rows.size());
    kernels::multiply(own, inverse, q);
    if (!is_enough) {
      // An ill-conditioned inverse leaves Q R short of W. Q += (W − Q R) R⁻¹ restores it.
      kernels::multiply(q, r, own, Update::subtract);
      kernels::multiply(own, inverse, q, Update::add);
    }
    std::copy_n(q.data, q.rows * q.stride, own.data);
  });

  // This is no more than the rounding error that such a column holds, but it points everywhere.
  const double noise = std::sqrt(std::numeric_limits<T>::epsilon()) / 10;
  for (const std::size_t column : factor.dependent) perturb(w, column, noise);
  return is_enough;
}

template <class T>
void Basis<T>::replace(std::size_t first, BasicMatrix<T> vectors) {
  blocks_.resize(first);
  if (vectors.columns() > 0) blocks_.push_back(std::move(vectors));
}

template <class T>
BasicMatrix<T> Basis<T>::project_out(Blocks skipped, MatrixSpan<T> w) const {
  BasicMatrix<T> weights(size() - size(skipped.begin) + size(skipped.end), w.columns);
  std::vector<MatrixSpan<const T>> chosen;
  std::vector<MatrixSpan<T>> shares;
  for (std::size_t b = 0, row = 0; b < blocks_.size(); ++b) {
    if (b >= skipped.begin && b < skipped.end) continue;
    chosen.push_back(blocks_[b]);
    shares.push_back(weights.ref().row_range(row, row + blocks_[b].columns()));
    row += blocks_[b].columns();
  }
  const std::size_t count = chosen.size();

  // The threads share out the blocks, or each block's rows. The sums are the same either way.
  const auto weigh = [&](std::size_t b) { multiply_transposed(chosen[b], w, shares[b], context_); };
  if (count >= 4 * worker_count(context_)) {
    parallel_for(context_, count, 1, [&](Block block) { weigh(block.number); });
  } else {
    for (std::size_t b = 0; b < count; ++b) weigh(b);
  }
  complete_sums(weights, context_);

  parallel_for(context_, length_, basis_stripe, [&](Block rows) {
    for (std::size_t b = 0; b < count; ++b) {
      kernels::multiply(chosen[b].row_range(rows.begin, rows.end), shares[b],
                        w.row_range(rows.begin, rows.end), Update::subtract);
    }
  });
  return weights;
}

template <class T>
BasicMatrix<T> Basis<T>::combine(std::size_t first, MatrixSpan<const T> y) const {
  BasicMatrix<T> result(length_, y.columns, context_);
  if (y.columns == 0) return result;
  PerWorker<BasicMatrix<T>> stripes(context_);
  parallel_for(context_, length_, basis_stripe, [&](Block rows) {
    // Side by side, the blocks make one deep product in place of many shallow ones.
    const auto stripe = stripes.get(rows, basis_stripe, y.rows).ref().row_range(0, rows.size());
    gather(first, rows.begin, stripe);
    kernels::multiply(stripe, y, result.ref().row_range(rows.begin, rows.end));
  });
  return result;
}

template <class T>
BasicMatrix<T> Basis<T>::join() && {
  if (blocks_.size() == 1) return std::move(blocks_.front());
  BasicMatrix<T> all(length_, size());
  gather(0, 0, all);
  return all;
}

template <class T>
void Basis<T>::gather(std::size_t first, std::size_t first_row, MatrixSpan<T> to) const {
  for (std::size_t b = first, column = 0; column < to.columns; column += blocks_[b++].columns()) {
    copy_rows(blocks_[b].view().row_range(first_row, length_),
              column_range(to, column, column + blocks_[b].columns()));
  }
}

template <class T>
void Basis<T>::perturb(MatrixSpan<T> w, std::size_t column, double norm) {
  Random random = random_.at(random_.bits());
  const double spread = norm * std::sqrt(12.0 / length_);
  for (std::size_t r = 0; r < length_; ++r) w(r, column) += spread * (random.uniform() - 0.5);
}

template class Basis<float>;
template class Basis<double>;

}  // namespace sparserec
