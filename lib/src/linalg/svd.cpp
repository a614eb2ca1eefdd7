#include "sparserec/svd.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <utility>

#include "base/all_reduce.hpp"
#include "base/fail.hpp"
#include "base/memory.hpp"
#include "base/parallel.hpp"
#include "linalg/csr.hpp"
#include "linalg/operator.hpp"
#include "linalg/rows.hpp"
#include "linalg/truncated_svd.hpp"

namespace sparserec {
namespace {

void validate(const SvdOptions& options, std::size_t rows, std::size_t columns) {
  constexpr auto wrong = ErrorCode::invalid_argument;
  if (options.rank.has_value() == options.energy.has_value()) {
    fail(wrong, "an SVD needs either a rank or a share of energy");
  }
  const bool is_share = options.energy > 0 && options.energy <= 1;
  if (options.energy && !is_share) {
    fail(wrong, "the share of energy must be above 0 and at most 1; got {}", *options.energy);
  }
  const bool is_attainable = options.tolerance >= 1e-10 && options.tolerance <= 0.01;
  if (!is_attainable) {
    fail(wrong, "the tolerance must be from 1e-10 to 0.01; got {}", options.tolerance);
  }
  if (options.rank == 0) fail(wrong, "the rank must be at least 1");
  const std::size_t most = std::min(rows, columns);
  if (most == 0) fail(ErrorCode::bad_data, "a {} × {} matrix has no SVD", rows, columns);
  if (options.rank > most) {
    fail(ErrorCode::bad_data,
         "rank {0} is too high for a {1} × {2} matrix, which has {3} singular values; ask for at "
         "most {3}",
         *options.rank, rows, columns, most);
  }
}

double sum_of_squares(SparseView matrix, const Context& context) {
  auto sum = parallel_sum<double>(context, matrix.entries(), 16384, [&](Block block) {
    const std::span<const float> values = matrix.values.subspan(block.begin, block.size());
    return std::transform_reduce(values.begin(), values.end(), 0.0, std::plus(),
                                 [](double value) { return value * value; });
  });
  all_reduce(context, {&sum, 1});
  if (!std::isfinite(sum)) {
    fail(ErrorCode::bad_data,
         "the matrix holds a NaN or an infinite value; leave such entries out");
  }
  return sum;
}

/// Subtracting the column means m from A adds the low-rank matrix −1 mᵀ.
struct Centering {
  std::vector<double> means;
  Matrix ones;
  Matrix shifts;      ///< −m as the sum of two floats, since one would blur data with a large mean.
  double energy = 0;  ///< The sum of squares that is left.

  Centering(SparseView matrix, double all_rows, const Context& context)
      : means(matrix.columns), ones(matrix.rows, 2), shifts(matrix.columns, 2) {
    for (Offset at = 0; at < matrix.entries(); ++at) means[matrix.indices[at]] += matrix.values[at];
    all_reduce(context, means);
    const std::vector<Index> sizes = column_sizes(matrix, context);
    for (Index column = 0; column < matrix.columns; ++column) {
      const double mean = means[column] /= all_rows;
      shifts(column, 0) = -mean;
      shifts(column, 1) = -mean - shifts(column, 0);
      energy += (matrix.rows - sizes[column]) * mean * mean;
    }
    for (Offset at = 0; at < matrix.entries(); ++at) {
      const double deviation = matrix.values[at] - means[matrix.indices[at]];
      energy += deviation * deviation;
    }
    all_reduce(context, {&energy, 1});
    for (Index row = 0; row < matrix.rows; ++row) ones(row, 0) = ones(row, 1) = 1;
  }
};

/// U and V, beside a block of each while they are refined, or the copy of one without its padding.
void require_room_for_vectors(double rows, double columns, double rank, const Context& context) {
  const double beside = std::max(dense_bytes(rows + columns, 2 * line_floats),
                                 sizeof(float) * std::max(rows, columns) * rank);
  require_memory(context, dense_bytes(rows + columns, rank) + beside, "the SVD");
}

std::vector<float> unpadded(Matrix&& padded, const Context& context) {
  const Matrix matrix = std::move(padded);
  std::vector<float> values = large_vector<float>(matrix.rows() * matrix.columns(), context);
  for_each_row(matrix.rows(), context, [&](std::size_t r) {
    std::copy_n(matrix.row(r).begin(), matrix.columns(), values.begin() + r * matrix.columns());
  });
  return values;
}

Svd decompose(const LinearOperator& a, SvdRequest request, std::optional<double> share,
              double energy, const Context& context) {
  if (share) request.energy = *share * energy;
  SvdFactors factors = truncated_svd(a, request, context);
  require_room_for_vectors(a.rows(), a.columns(), factors.values.size(), context);
  Svd svd{factors.values, unpadded(std::move(factors.left), context),
          unpadded(std::move(factors.right), context)};
  svd.solver = factors.solver;
  double held = 0;
  for (const double value : factors.values) {
    held += value * value;
    svd.energy_curve.push_back(held < energy ? held / energy : 1);
  }
  return svd;
}

}  // namespace

Svd truncated_svd(SparseView matrix, const SvdOptions& options, const Context& context) {
  validate_structure(matrix, context);
  const double all_rows = sum_over_ranks(context, matrix.rows);
  validate(options, all_rows, matrix.columns);
  const double energy = sum_of_squares(matrix, context);
  // The matrix and its operator. Centering adds its two factors, in both precisions.
  const double sides = 1.0 * matrix.rows + matrix.columns;
  const Context solving =
      holding(context, sparse_bytes(matrix.rows, matrix.entries()) +
                           SparseOperator::memory(matrix.columns, matrix.entries()) +
                           (options.center ? 3 * dense_bytes(sides, 2) : 0));
  require_room_for_vectors(matrix.rows, matrix.columns, options.rank.value_or(1), solving);

  const SparseOperator sparse(matrix, context);
  const SvdRequest request{.rank = options.rank.value_or(matrix.columns),
                           .tolerance = options.tolerance,
                           .negligible = 1e-14 * std::sqrt(energy),
                           .solver = options.solver};
  if (!options.center) return decompose(sparse, request, options.energy, energy, solving);

  const Centering centering(matrix, all_rows, context);
  Svd svd = decompose(PlusLowRank(sparse, centering.ones, centering.shifts), request,
                      options.energy, centering.energy, solving);
  svd.means = centering.means;
  return svd;
}

}  // namespace sparserec
