// Block Lanczos (Golub and Underwood 1977) builds orthonormal blocks Q₀, Q₁, … with
//
//   G Qⱼ = Qⱼ₋₁ Rⱼᵀ + Qⱼ Dⱼ + Qⱼ₊₁ Rⱼ₊₁,   G = BᵀB,   Rⱼ upper triangular,
//
// so that T = QᵀGQ is a small band matrix whose largest eigenpairs tend to those of G. A sparse
// product costs a block of 16 vectors little more than it costs one.
//
// One run nearly always finds everything. When it cannot (a value has more copies than a block has
// columns, values are too far apart for one scale, or the basis is full), the pairs that are sure
// are locked at the front of the basis, and a new run looks for the rest, orthogonal to them.
#include "linalg/lanczos.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <type_traits>
#include <utility>

#include "base/all_reduce.hpp"
#include "base/fail.hpp"
#include "base/memory.hpp"
#include "base/parallel.hpp"
#include "linalg/band.hpp"
#include "linalg/basis.hpp"
#include "linalg/convergence.hpp"
#include "linalg/drift.hpp"
#include "linalg/products.hpp"
#include "linalg/rows.hpp"

namespace sparserec {
namespace {

/// The first `columns` columns, with zeros for any that `from` lacks.
template <class T>
BasicMatrix<T> with_columns(MatrixSpan<const T> from, std::size_t rows, std::size_t columns,
                            const Context& context) {
  BasicMatrix<T> result(rows, columns, context);
  if (from.columns == 0) return result;
  for_each_row(from.rows, context, [&](std::size_t r) {
    std::copy_n(&from(r, 0), std::min(columns, from.columns), &result(r, 0));
  });
  return result;
}

template <class T>
class BlockLanczos {
 public:
  BlockLanczos(const LinearOperator& a, Transpose side, const SvdRequest& request,
               const Context& context)
      : a_(a),
        side_(side),
        request_(request),
        context_(context),
        local_(on_this_process(context)),
        basis_(side == Transpose::no ? a.columns() : a.rows(), local_),
        start_(converted<T>(side == Transpose::no ? request.start_right : request.start_left)),
        width_(start_.columns() > 0 ? padded(request.rank) : line_floats),
        capacity_(affordable_vectors()) {}

  std::optional<GramEigenpairs<T>> solve() {
    constexpr int max_idle_runs = 100;
    int runs = 0;
    for (int idle = 0; !is_done(); ++runs) {
      const std::optional<ConvergenceCheck> check = run(next_goal());
      if (!check || (check->reaches_floor && !is_double)) return std::nullopt;
      idle = check->converged == 0 ? idle + 1 : 0;
      if (idle == max_idle_runs) {
        fail(ErrorCode::numerical,
             "singular value {} did not converge; allow more memory or a looser tolerance",
             values_.size() + 1);
      }
      lock(*check);
      if (check->wanted == 0) break;
    }
    // What is left is zero, and any orthogonal direction is a vector of it.
    const std::size_t rank =
        request_.energy ? std::max<std::size_t>(values_.size(), 1) : request_.rank;
    basis_.extend_to(rank);
    values_.resize(rank);
    // One run's images are orthogonal up to rounding times the spread of the values. A run in
    // single precision ends before that is large.
    const bool is_one_scale = !is_double || values_.back() > 1e-8 * values_.front();
    return GramEigenpairs<T>{std::move(values_), std::move(basis_).join(),
                             runs == 1 && is_one_scale};
  }

 private:
  static constexpr bool is_double = std::is_same_v<T, double>;

  std::size_t image_length() const { return side_ == Transpose::no ? a_.rows() : a_.columns(); }

  /// Flat spectra take about four vectors for each value.
  std::size_t affordable_vectors() const {
    const double length = basis_.length();
    const double rank = request_.energy ? 1 : request_.rank;
    const double fixed =
        (length * (padded(rank) + 3 * width_) + image_length() * width_) * sizeof(T);
    const double least = std::min(length, 2 * rank + 6 * width_);
    require_memory(context_, fixed + least * length * sizeof(T), "the SVD's basis");
    // Half, to leave room for Ritz vectors beyond those counted, and for the caller's own data.
    const double own_room = (memory_left(context_) - fixed) / 2 / (length * sizeof(T));
    // Processes must restart at the same step.
    const double room = std::ranges::min(all_gather<double>(context_, {own_room}));
    return std::max(least, std::min(room, 6.0 * request_.rank + 1024));
  }

  std::optional<double> missing_energy() const {
    if (!request_.energy) return std::nullopt;
    const double rounding = is_double ? 1e-12 : 1e-6;
    return *request_.energy * (1 - rounding) - std::accumulate(values_.begin(), values_.end(), 0.0);
  }

  bool is_done() const {
    return values_.size() == request_.rank || missing_energy().value_or(1) <= 0;
  }

  RunGoal next_goal() const {
    const std::size_t missing = request_.rank - values_.size();
    // While copies of one value keep coming, the values after them are not worth converging.
    const std::size_t count = is_in_copies_ ? std::min(missing, width_) : missing;
    const double lost = values_.empty() ? 0 : values_.front() * (is_double ? 1e-24 : 1e-5);
    return {.count = count,
            .energy = is_in_copies_ ? std::nullopt : missing_energy(),
            .tolerance = request_.tolerance,
            .floor = std::max(lost, request_.negligible * request_.negligible),
            .is_double = is_double,
            .is_partial = count < missing};
  }

  /// Steps until the goal is met or no further step is possible. Nothing if T cannot hold G's
  /// scale.
  std::optional<ConvergenceCheck> run(const RunGoal& goal) {
    begin_run();
    std::size_t due = (goal.energy ? 0 : goal.count * 3 / 2) + 2 * width_;
    for (std::size_t steps = 1;; ++steps) {
      if (!step()) return std::nullopt;
      checkpoint(context_, {"singular values", basis_.size(), 0});
      const bool is_out_of_steps =
          request_.max_steps && steps >= *request_.max_steps && band_.size() >= goal.count;
      const bool is_last = is_out_of_steps || is_exhausted() || is_full();
      if (!is_last && band_.size() < due) continue;
      if (const std::size_t wait = is_last ? 0 : steps_to_wait(band_, goal, context_); wait > 0) {
        due = band_.size() + wait * width_;
        continue;
      }
      ConvergenceCheck check = check_convergence(band_, goal, context_);
      if (is_out_of_steps) check.converged = check.wanted;
      if (is_out_of_steps || is_exhausted()) check.saturated.reset();
      if (is_last || check.converged == check.wanted) return check;
      due = band_.size() + band_.size() / (goal.energy ? 6 : 24);
    }
  }

  /// The basis spans the whole space, and T is exact.
  bool is_exhausted() const { return values_.size() + band_.size() == basis_.length(); }
  bool is_full() const { return std::min(basis_.size() + width_, basis_.length()) > capacity_; }

  void begin_run() {
    const std::size_t width = std::min(width_, basis_.length() - basis_.size());
    BasicMatrix<T> block = with_columns<T>(start_.view(), basis_.length(), width, local_);
    // Given vectors get a little noise too, lest they lack a direction altogether.
    for (std::size_t j = 0; j < width; ++j) basis_.perturb(block, j, 1e-3);
    locked_blocks_ = basis_.blocks().size();
    probes_.reset();
    basis_.append(std::move(block));
    band_ = SymmetricBand(width);
    // The probes cost as much as three blocks, and spare about half of them.
    constexpr std::size_t least_blocks = 24;
    const std::size_t expected = 4 * (request_.rank - values_.size()) / width_;
    if (expected >= least_blocks && !request_.energy)
      probes_.emplace(basis_.length(), expected, local_);
  }

  /// Valid until the next call.
  MatrixSpan<T> apply_gram(const BasicMatrix<T>& q) {
    if (product_.columns() != q.columns()) product_ = {q.rows(), q.columns(), context_};
    a_.apply_gram(side_, q, image_, product_, context_);
    complete_sums(product_, context_);
    return product_;
  }

  /// Adds Dⱼ and Rⱼ₊₁ to T, and Qⱼ₊₁ to the basis.
  bool step() {
    const MatrixSpan<T> w = apply_gram(basis_.blocks().back());
    const std::size_t width = w.columns;
    const std::size_t at = band_.size();
    const std::size_t recent = basis_.blocks().size() - (at == 0 ? 1 : 2);
    const BasicMatrix<T> local = basis_.project_out({0, recent}, w);
    const auto d = local.view().row_range(local.rows() - width, local.rows());
    band_.add_columns(width);
    for (std::size_t j = 0; j < width; ++j) {
      for (std::size_t i = j; i < width; ++i)
        band_(at + i, at + j) = (double{d(i, j)} + d(j, i)) / 2;
    }
    if (!is_in_range()) return false;

    const std::size_t next = std::min(width, basis_.length() - basis_.size());
    if (next == 0) return true;
    std::size_t drifting = recent;
    if (probes_ && at > width) {
      probes_->add(basis_.blocks()[recent - 1]);
      drifting = locked_blocks_ + probes_->blocks_to_project(w);
    }
    basis_.append(with_columns<T>(w, w.rows, next, local_), {drifting, recent});
    BasicMatrix<T> r(next, width);
    multiply_transposed(basis_.blocks().back(), w, r, context_);
    for (std::size_t j = 0; j < width; ++j) {
      for (std::size_t i = 0; i <= j && i < next; ++i) band_(at + width + i, at + j) = r(i, j);
    }
    return true;
  }

  /// Orthogonalising squares G's values once more, and floats must hold the result.
  bool is_in_range() const {
    const double bound = band_.bound();
    if (!is_double) return bound > 1e-6 && bound < 1e14;
    if (!std::isfinite(bound)) fail(ErrorCode::numerical, "the SVD met a value that is not finite");
    return true;
  }

  BasicMatrix<T> ritz_vectors(std::span<const RitzPair> pairs) const {
    BasicMatrix<T> y(band_.size(), pairs.size());
    for (std::size_t i = 0; i < y.rows(); ++i) {
      for (std::size_t j = 0; j < y.columns(); ++j) y(i, j) = pairs[j].vector[i];
    }
    return basis_.combine(locked_blocks_, y);
  }

  /// Keeps the pairs that are sure. The next run goes on from those that had yet to converge.
  void lock(const ConvergenceCheck& check) {
    const std::span<const RitzPair> pairs = check.pairs;
    const std::size_t sure = check.saturated.value_or(check.converged);
    std::size_t kept = 0;
    while (kept < sure && !is_done()) values_.push_back(pairs[kept++].value);

    is_in_copies_ = check.saturated.has_value();
    const bool resumes = !is_in_copies_ && check.converged < check.wanted;
    start_ = resumes ? ritz_vectors(pairs.subspan(kept, std::min(width_, pairs.size() - kept)))
                     : BasicMatrix<T>();
    basis_.replace(locked_blocks_, ritz_vectors(pairs.first(kept)));
  }

  const LinearOperator& a_;
  Transpose side_;
  const SvdRequest& request_;
  const Context& context_;
  Context local_;
  Basis<T> basis_;
  BasicMatrix<T> start_;  // The next run's first block, or a part of it.
  std::size_t width_;
  std::size_t capacity_;
  std::vector<double> values_;  // Of the locked vectors.
  std::size_t locked_blocks_ = 0;
  bool is_in_copies_ = false;
  SymmetricBand band_{0};
  std::optional<DriftProbes<T>> probes_;  // Of the run's blocks but the last two.
  BasicMatrix<T> image_;
  BasicMatrix<T> product_;
};

}  // namespace

template <class T>
std::optional<GramEigenpairs<T>> block_eigenpairs(const LinearOperator& a, Transpose side,
                                                  const SvdRequest& request,
                                                  const Context& context) {
  return BlockLanczos<T>(a, side, request, context).solve();
}

template std::optional<GramEigenpairs<float>> block_eigenpairs(const LinearOperator&, Transpose,
                                                               const SvdRequest&, const Context&);
template std::optional<GramEigenpairs<double>> block_eigenpairs(const LinearOperator&, Transpose,
                                                                const SvdRequest&, const Context&);

}  // namespace sparserec
