// B is A or Aᵀ, whichever has fewer columns. Eigenvectors v of BᵀB are its right singular vectors,
// and then σ = ‖Bv‖ and u = Bv / σ. Taken in double, this σ has the square of v's error. It also
// checks the block solver: where single precision disagrees with it, all is done again in double.
#include "linalg/truncated_svd.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>

#include "base/all_reduce.hpp"
#include "base/memory.hpp"
#include "base/parallel.hpp"
#include "linalg/basis.hpp"
#include "linalg/deflation.hpp"
#include "linalg/lanczos.hpp"
#include "linalg/products.hpp"
#include "linalg/rows.hpp"
#include "linalg/solver_choice.hpp"
#include "linalg/top_k.hpp"
#include "sparserec/error.hpp"

namespace sparserec {
namespace {

constexpr std::size_t stripe_rows = 1024;

/// to(r, c) = from(r, c) scales[c], over the columns that `scales` covers.
template <class From, class To>
void copy_scaled(MatrixSpan<From> from, std::span<const double> scales, MatrixSpan<To> to,
                 const Context& context) {
  for_each_row(from.rows, context, [&](std::size_t r) {
    for (std::size_t c = 0; c < scales.size(); ++c) to(r, c) = from(r, c) * scales[c];
  });
}

/// For each column, `merge` folded over `map` of its entries, from 0.
template <class T, class Map, class Merge>
std::vector<double> reduce_columns(MatrixSpan<const T> matrix, const Map& map, const Merge& merge,
                                   const Context& context) {
  BasicMatrix<double> parts(block_count(matrix.rows, stripe_rows), matrix.columns);
  parallel_for(context, matrix.rows, stripe_rows, [&](Block rows) {
    const std::span<double> part = parts.row(rows.number);
    for (std::size_t r = rows.begin; r < rows.end; ++r) {
      for (std::size_t c = 0; c < matrix.columns; ++c) part[c] = merge(part[c], map(matrix(r, c)));
    }
  });
  std::vector<double> result(matrix.columns);
  for (std::size_t p = 0; p < parts.rows(); ++p) {
    for (std::size_t c = 0; c < matrix.columns; ++c) result[c] = merge(result[c], parts(p, c));
  }
  return result;
}

std::vector<double> squared_norms(MatrixSpan<const double> matrix, const Context& context) {
  return reduce_columns(matrix, [](double x) { return x * x; }, std::plus{}, context);
}

/// The triplets of B, from the eigenpairs of BᵀB.
template <class T>
SvdFactors refine(const LinearOperator& a, Transpose side, GramEigenpairs<T>& pairs,
                  const Context& context) {
  const std::size_t rank = pairs.values.size();
  const std::size_t length = side == Transpose::no ? a.rows() : a.columns();
  const bool is_orthogonal = pairs.has_orthogonal_images;
  const double rows = a.rows() + a.columns();
  require_memory(context,
                 dense_bytes(rows, rank + 2 * line_floats) +
                     dense_bytes(is_orthogonal ? 0 : 2.0 * length, rank) +
                     dense_bytes(std::is_same_v<T, float> ? 0 : 2 * (rows - length), rank),
                 "the SVD");
  SvdFactors factors{{length, rank, context}};
  Basis<double> images(length, context);
  BasicMatrix<double> v;
  BasicMatrix<double> u;
  for (std::size_t first = 0; first < rank; first += line_floats) {
    const std::vector<double> ones(std::min(line_floats, rank - first), 1);
    if (v.columns() != ones.size()) {
      v = {pairs.vectors.rows(), ones.size()};
      u = {};  // Or both would be held at once.
      u = {length, ones.size(), context};
    }
    copy_scaled(column_range(pairs.vectors.view(), first, rank), ones, v.ref(), context);
    a.apply(side, v, u, context);

    const std::vector<double> given = squared_norms(v, context);
    std::vector<double> scales = squared_norms(u, context);
    all_reduce(context, scales);
    for (std::size_t c = 0; c < scales.size(); ++c) {
      const bool is_zero = pairs.values[first + c] == 0 || scales[c] == 0;
      factors.values.push_back(is_zero ? 0 : std::sqrt(scales[c] / given[c]));
      scales[c] = is_zero ? 0 : 1 / std::sqrt(scales[c]);
    }
    const MatrixRef left = column_range(factors.left.ref(), first, rank);
    if (is_orthogonal) {
      copy_scaled(u.view(), scales, left, context);
    } else {
      copy_scaled(u.view(), scales, u.ref(), context);
      images.append(u);
      copy_scaled(images.blocks().back().view(), ones, left, context);
    }
  }
  if constexpr (std::is_same_v<T, float>) {
    factors.right = std::move(pairs.vectors);
  } else {
    factors.right = converted<float>(pairs.vectors.view());
  }
  return factors;
}

/// Whether the refined values bear out those of the iteration.
bool confirms(std::span<const double> refined, std::span<const double> squares,
              const SvdRequest& request) {
  const double allowed = std::min(2 * request.tolerance, 1e-4);
  double energy = 0;
  for (std::size_t i = 0; i < refined.size(); ++i) {
    const double square = refined[i] * refined[i];
    if (!(std::abs(square - squares[i]) <= allowed * square)) return false;
    energy += square;
  }
  return refined.size() == request.rank || energy >= request.energy.value_or(0) * (1 - 1e-9);
}

SvdFactors by_blocks(const LinearOperator& a, Transpose side, const SvdRequest& request,
                     const Context& context) {
  constexpr double single_precision_limit = 2e-7;
  if (request.tolerance >= single_precision_limit) {
    if (auto pairs = block_eigenpairs<float>(a, side, request, context)) {
      SvdFactors factors = refine(a, side, *pairs, context);
      if (confirms(factors.values, pairs->values, request)) return factors;
    }
  }
  GramEigenpairs<double> pairs = *block_eigenpairs<double>(a, side, request, context);
  return refine(a, side, pairs, context);
}

SvdFactors by_spectra(const LinearOperator& a, Transpose side, const SvdRequest& request,
                      Persistence persistence, const Context& context) {
  GramEigenpairs<double> pairs = spectra_eigenpairs(a, side, request, persistence, context);
  SvdFactors factors = refine(a, side, pairs, context);
  factors.solver = SvdSolver::spectra;
  return factors;
}

/// Processes judge convergence by the same sums, so they all change solvers or none does.
std::optional<SvdFactors> if_converged(FunctionRef<SvdFactors()> solve) {
  try {
    return solve();
  } catch (const Error& error) {
    if (error.code() != ErrorCode::numerical) throw;
    return std::nullopt;
  }
}

SvdFactors decompose(const LinearOperator& a, Transpose side, const SvdRequest& request,
                     const Context& context) {
  const auto block = [&] { return by_blocks(a, side, request, context); };
  if (request.solver == SvdSolver::block) return block();
  if (request.solver == SvdSolver::automatic) {
    const double all_rows = sum_over_ranks(context, a.rows());
    const double all_entries = sum_over_ranks(context, a.entries());
    // Spectra leads only while its smallest basis will do.
    const auto brief = [&] { return by_spectra(a, side, request, Persistence::give_up, context); };
    if (faster_solver(all_rows, a.columns(), all_entries, request) == SvdSolver::spectra) {
      if (auto factors = if_converged(brief)) return std::move(*factors);
    }
    if (auto factors = if_converged(block)) return std::move(*factors);
  }
  return by_spectra(a, side, request, Persistence::widen, context);
}

/// Sorts the triplets, of which refining may have swapped close ones, and fixes their signs.
void standardize(SvdFactors& factors, const Context& context) {
  const std::vector<Index> order = descending_order(factors.values);
  std::ranges::sort(factors.values, std::greater{});

  const std::vector<double> peaks = reduce_columns(
      factors.right.view(), std::identity{},
      [](double peak, double x) { return std::abs(x) > std::abs(peak) ? x : peak; }, context);
  std::vector<float> signs;
  signs.reserve(order.size());
  for (const std::size_t from : order) signs.push_back(peaks[from] < 0 ? -1 : 1);

  for (const MatrixRef vectors : {factors.left.ref(), factors.right.ref()}) {
    parallel_for(context, vectors.rows, stripe_rows, [&](Block rows) {
      std::vector<float> row(order.size());
      for (std::size_t r = rows.begin; r < rows.end; ++r) {
        // Adding 0 turns −0 into 0.
        for (std::size_t c = 0; c < row.size(); ++c) row[c] = signs[c] * vectors(r, order[c]) + 0;
        std::ranges::copy(row, vectors.row(r).begin());
      }
    });
  }
}

}  // namespace

SvdFactors truncated_svd(const LinearOperator& a, const SvdRequest& request,
                         const Context& context) {
  const double all_rows = sum_over_ranks(context, a.rows());
  SvdRequest capped = request;
  capped.rank = std::min({request.rank, static_cast<std::size_t>(all_rows), a.columns()});
  if (capped.rank == 0) return {{a.rows(), 0}, {}, {a.columns(), 0}};

  const bool is_wide = a.rows() < a.columns() && !is_distributed(context);
  SvdFactors factors = decompose(a, is_wide ? Transpose::yes : Transpose::no, capped, context);
  if (is_wide) std::swap(factors.left, factors.right);
  standardize(factors, context);
  return factors;
}

}  // namespace sparserec
