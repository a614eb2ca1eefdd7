#include "linalg/sparse_cholesky.hpp"

#include "base/fail.hpp"

#if SPARSEREC_CHOLMOD
#include <cholmod.h>

#include "base/memory.hpp"
#include "base/parallel.hpp"

namespace sparserec {

using Long = SuiteSparse_long;

struct SparseCholesky::State {
  cholmod_common common{};
  cholmod_factor* factor = nullptr;

  State() {
    cholmod_l_start(&common);
    common.print = 0;
    // The supernodal method calls a threaded BLAS, whose results vary with the thread count.
    common.supernodal = CHOLMOD_SIMPLICIAL;
    common.final_ll = 1;
    common.nmethods = 1;
    common.method[0].ordering = CHOLMOD_AMD;
  }
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() {
    cholmod_l_free_factor(&factor, &common);
    cholmod_l_finish(&common);
  }

  void check() const {
    if (common.status == CHOLMOD_OK) return;
    if (common.status == CHOLMOD_NOT_POSDEF) {
      fail(ErrorCode::numerical,
           "a sparse system is not positive definite; raise the regularisation");
    }
    fail(common.status == CHOLMOD_OUT_OF_MEMORY ? ErrorCode::out_of_memory : ErrorCode::numerical,
         "the sparse Cholesky factorisation failed with CHOLMOD status {}", common.status);
  }

  /// Column j of L, from its diagonal down.
  template <class T>
  std::span<const T> column(const void* entries, std::size_t j) const {
    const T* first = static_cast<const T*>(entries) + static_cast<const Long*>(factor->p)[j];
    return {first, first + static_cast<const Long*>(factor->nz)[j]};
  }
};

SparseCholesky::SparseCholesky(SparseView pattern, std::span<const double> values,
                               const Context& context, double max_flops)
    : state_(std::make_unique<State>()) {
  // CHOLMOD reads by columns, so our lower triangle is its upper one.
  std::vector<Long> offsets(pattern.offsets.begin(), pattern.offsets.end());
  std::vector<Long> indices(pattern.indices.begin(), pattern.indices.end());
  cholmod_sparse matrix{};
  matrix.nrow = matrix.ncol = pattern.rows;
  matrix.nzmax = indices.size();
  matrix.p = offsets.data();
  matrix.i = indices.data();
  matrix.x = const_cast<double*>(values.data());
  matrix.stype = matrix.sorted = matrix.packed = 1;
  matrix.itype = CHOLMOD_LONG;
  matrix.xtype = CHOLMOD_REAL;
  matrix.dtype = CHOLMOD_DOUBLE;

  cholmod_common& common = state_->common;
  state_->factor = cholmod_l_analyze(&matrix, &common);
  state_->check();
  require_memory(context, (common.lnz + 2 * common.anz) * (sizeof(Long) + sizeof(double)),
                 "the sparse Cholesky factor");
  if (common.fl > max_flops) {
    fail(ErrorCode::unsupported,
         "the sparse Cholesky factor of {} equations would take {:.1e} operations, above the limit "
         "of {:.1e}; use an iterative solver or a sparser matrix",
         pattern.rows, common.fl, max_flops);
  }
  checkpoint(context);
  cholmod_l_factorize(&matrix, state_->factor, &common);
  state_->check();
}

// cholmod_solve writes to the shared workspace. These two substitutions are safe on any thread.
void SparseCholesky::solve(std::span<double> right_side) const {
  const cholmod_factor& factor = *state_->factor;
  const std::vector<Index> order = permutation();
  std::vector<double> x(factor.n);
  for (std::size_t j = 0; j < factor.n; ++j) x[j] = right_side[order[j]];
  for (std::size_t j = 0; j < factor.n; ++j) {
    const auto rows = state_->column<Long>(factor.i, j);
    const auto values = state_->column<double>(factor.x, j);
    x[j] /= values[0];
    for (std::size_t at = 1; at < rows.size(); ++at) x[rows[at]] -= values[at] * x[j];
  }
  for (std::size_t j = factor.n; j-- > 0;) {
    const auto rows = state_->column<Long>(factor.i, j);
    const auto values = state_->column<double>(factor.x, j);
    for (std::size_t at = 1; at < rows.size(); ++at) x[j] -= values[at] * x[rows[at]];
    right_side[order[j]] = x[j] /= values[0];
  }
}

SparseMatrix SparseCholesky::upper_factor() const {
  const cholmod_factor& factor = *state_->factor;
  SparseMatrix upper{static_cast<Index>(factor.n), static_cast<Index>(factor.n)};
  for (std::size_t j = 0; j < factor.n; ++j) {
    const auto rows = state_->column<Long>(factor.i, j);
    const auto values = state_->column<double>(factor.x, j);
    upper.indices.insert(upper.indices.end(), rows.begin(), rows.end());
    upper.values.insert(upper.values.end(), values.begin(), values.end());
    upper.offsets.push_back(upper.indices.size());
  }
  return upper;
}

std::vector<Index> SparseCholesky::permutation() const {
  const auto* order = static_cast<const Long*>(state_->factor->Perm);
  return {order, order + state_->factor->n};
}

#else

namespace sparserec {
namespace {

[[noreturn]] void refuse() {
  fail(ErrorCode::unsupported,
       "this build has no sparse Cholesky factorisation; configure with -DSPARSEREC_CHOLMOD=ON");
}

}  // namespace

struct SparseCholesky::State {};

SparseCholesky::SparseCholesky(SparseView, std::span<const double>, const Context&, double) {
  refuse();
}
void SparseCholesky::solve(std::span<double>) const { refuse(); }
SparseMatrix SparseCholesky::upper_factor() const { refuse(); }
std::vector<Index> SparseCholesky::permutation() const { refuse(); }

#endif

SparseCholesky::~SparseCholesky() = default;

}  // namespace sparserec
