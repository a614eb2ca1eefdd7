// Spectra iterates on G = BᵀB, one vector at a time. A Krylov space holds one vector of each
// distinct value, and no residual shows that a copy is missing. So the pairs found are locked, and
// each run starts from a fresh random vector, on
//
//   P G P,   P = I − V Vᵀ,   V the locked vectors.
//
// A run's largest value bounds all that are left. Once it is no more than the least value kept,
// nothing is missing. Each run has its own scale, which keeps small values accurate beside large.
//
// Among several processes, each holds all of V and makes the same runs: only G's sums are shared.
#include "linalg/deflation.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <span>
#include <utility>

#include "base/all_reduce.hpp"
#include "base/fail.hpp"
#include "base/memory.hpp"
#include "base/parallel.hpp"
#include "base/random.hpp"
#include "linalg/basis.hpp"
#include "linalg/rows.hpp"
#include "linalg/spectra.hpp"

namespace sparserec {
namespace {

/// A basis holds two vectors for each value and some spare ones, more after a run that falls short.
constexpr std::size_t least_spare = 12;
constexpr std::size_t most_spare = 768;
/// Values below this share of a run's largest are left to a later run.
constexpr double run_reach = 1e-6;
/// The accuracy of vectors that are deflated ahead of far smaller values.
constexpr double full_accuracy = 1e-13;

Eigen::Map<Eigen::VectorXd> as_column(std::span<double> x) {
  return {x.data(), static_cast<Eigen::Index>(x.size())};
}

struct LockedPair {
  double value = 0;
  double residual = 0;
  std::vector<double> vector;
  std::size_t run = 0;
};

class Deflation {
 public:
  Deflation(const LinearOperator& a, Transpose side, const SvdRequest& request,
            Persistence persistence, bool is_exact, const Context& context)
      : a_(a),
        side_(side),
        request_(request),
        context_(context),
        length_(side == Transpose::no ? a.columns() : a.rows()),
        accuracy_(std::min(request.tolerance / 4, 1e-5)),
        persistence_(persistence),
        is_exact_(is_exact),
        image_(side == Transpose::no ? a.rows() : a.columns()) {}

  /// Nothing if the vectors must be exact, and are not.
  std::optional<GramEigenpairs<double>> solve() {
    for (; locked_.size() < length_; ++run_) {
      const EigenSearch search = next_search();
      const double blur = locked_blur();
      const double least = is_complete() ? locked_.back().value : 0;
      const std::optional<double> bound = run(search);
      const auto is_new = [&](const LockedPair& pair) { return pair.run == run_; };
      if (bound && *bound <= std::max(least * (1 + accuracy_), floor())) {
        std::erase_if(locked_, is_new);
        break;
      }
      keep_largest();
      gain_ = std::ranges::count_if(locked_, is_new);
      const auto is_blurred = [&](const LockedPair& pair) {
        return is_new(pair) && blur > accuracy_ / 25 * pair.value;
      };
      if (!is_exact_ && std::ranges::any_of(locked_, is_blurred)) return std::nullopt;
      if (!bound) {
        widen(search);
      } else if (is_complete() && *bound <= locked_.back().value * (1 + accuracy_)) {
        break;
      }
    }
    return result();
  }

 private:
  /// Values up to this are 0.
  double floor() const {
    return std::max(1e-24 * largest_, request_.negligible * request_.negligible);
  }

  double missing_energy(std::size_t count) const {
    double missing = *request_.energy * (1 - 1e-12);
    for (const LockedPair& pair : std::span(locked_).first(count)) missing -= pair.value;
    return missing;
  }

  /// Whether the first `count` pairs are as many as the request asks for.
  bool is_enough(std::size_t count) const {
    return count >= request_.rank || (request_.energy && count > 0 && missing_energy(count) <= 0);
  }
  bool is_complete() const { return is_enough(locked_.size()); }

  void keep_largest() {
    std::ranges::stable_sort(locked_, std::greater{}, &LockedPair::value);
    while (!locked_.empty() && is_enough(locked_.size() - 1)) locked_.pop_back();
  }

  /// A locked vector with the residual r leaves about r² / λ of its value in P G P.
  double locked_blur() const {
    double blur = 0;
    for (const LockedPair& pair : locked_) blur += pair.residual * pair.residual / pair.value;
    return blur;
  }

  std::size_t wanted_count() const {
    // One value shows whether any is missing. While copies keep coming, more are worth asking for.
    if (is_complete()) return is_checking_ ? std::min(2 * gain_ + 1, locked_.size()) : 1;
    const std::size_t missing = request_.rank - locked_.size();
    if (!request_.energy) return missing;
    const double at_least =
        locked_.empty() ? 0 : missing_energy(locked_.size()) / locked_.back().value;
    return std::min<double>({1.0 * missing, 8 + 1.5 * at_least, 8 + 2.0 * locked_.size()});
  }

  /// While it restarts, Spectra holds up to two bases, and four square matrices of that size.
  std::size_t affordable_basis(std::size_t wanted) const {
    const double vector = sizeof(double) * (length_ + 1.0);
    const double kept = request_.energy ? locked_.size() + 1 : request_.rank;
    const double fixed = vector * (2 * kept + 8) + sizeof(double) * image_.size();
    const std::size_t least = std::min(2 + least_spare, length_ + 1);
    require_memory(context_, fixed + 2 * vector * least, "the SVD's basis");
    // A third basis is room for the caller's own data.
    const double own_room =
        (memory_left(context_) - fixed) / (3 * vector + 4 * sizeof(double) * wanted);
    // Processes must make the same runs.
    const double room = std::ranges::min(all_gather<double>(context_, {own_room}));
    return std::clamp<double>(room, least, wanted);
  }

  EigenSearch next_search() {
    std::size_t count = std::min(wanted_count(), length_ - locked_.size());
    is_checking_ = is_complete();
    const std::size_t wanted = std::min(2 * count + spare_, length_ + 1);
    const std::size_t basis = affordable_basis(wanted);
    if (basis <= length_) count = std::min(count, (basis - least_spare) / 2);
    // Where memory forbids a larger basis, only more restarts can help.
    const bool is_cramped = basis < wanted && persistence_ == Persistence::widen;
    return {.count = count,
            .basis = basis,
            .accuracy = is_exact_ ? full_accuracy : accuracy_,
            .max_restarts = is_cramped ? 1000U : 100U};
  }

  /// After a run that fell short.
  void widen(const EigenSearch& last) {
    const bool has_room = spare_ < most_spare && last.basis == 2 * last.count + spare_;
    if (has_room && persistence_ == Persistence::widen) {
      spare_ *= 4;
    } else if (gain_ == 0) {
      fail(ErrorCode::numerical,
           "the singular values did not converge; allow more memory or a looser tolerance");
    }
  }

  /// x = P x
  void project(std::span<double> x) {
    for (LockedPair& pair : locked_) {
      const auto v = as_column(pair.vector);
      as_column(x) -= v.dot(as_column(x)) * v;
    }
  }

  /// x = P G P x
  void apply_deflated(std::span<double> x) {
    checkpoint(context_, {"singular values", ++products_, 0});
    project(x);
    a_.apply_to_vector(side_, x, image_, context_);
    a_.apply_to_vector(opposite(side_), image_, x, context_);
    all_reduce(context_, x);
    project(x);
  }

  /// ‖P G P x‖. For a random x of unit variance, that is about the root of the values' squares.
  double scale_of(std::vector<double> x) {
    apply_deflated(x);
    const double scale = as_column(x).norm();
    if (!std::isfinite(scale)) fail(ErrorCode::numerical, "the SVD met a value that is not finite");
    return scale;
  }

  /// Locks what Spectra finds. Returns a bound on the values that were left, if it converged.
  std::optional<double> run(const EigenSearch& search) {
    Random random = Random(context_.seed, "start of a run").at(run_);
    std::vector<double> start(length_);
    for (double& entry : start) entry = random.normal();
    const double scale = scale_of(start);
    if (scale <= floor() / 16) return 0;

    // Spectra's thresholds are absolute, hence the scale. Its test is relative to each value, and
    // the shift lets those near 0 pass. One more coordinate, with a value below all others, keeps
    // the start from being an eigenvector, and lets Spectra yield every pair of G.
    const double shift = 1e-15 / search.accuracy;
    start.push_back(1);
    const auto product = [&](std::span<const double> x, std::span<double> y) {
      std::ranges::copy(x, y.begin());
      apply_deflated(y.first(length_));
      for (std::size_t i = 0; i < length_; ++i) y[i] = y[i] / scale + shift * x[i];
      y.back() = x.back() / -64;
    };
    std::vector<std::vector<double>> vectors = spectra_eigenvectors(product, start, search);

    const bool has_converged = vectors.size() == search.count;
    std::optional<double> top;
    for (std::vector<double>& vector : vectors) {
      std::optional<LockedPair> pair = measured(std::move(vector));
      if (!top && !pair) return std::nullopt;
      if (!top) top = pair->value;
      largest_ = std::max(largest_, *top);
      if (!pair || pair->value <= std::max(floor(), run_reach * *top)) continue;
      const double rounding = (1e-12 * std::sqrt(largest_) + request_.negligible) * std::sqrt(*top);
      if (pair->residual <= 2 * accuracy_ * pair->value + rounding) {
        locked_.push_back(std::move(*pair));
      } else if (pair->value == *top) {
        return std::nullopt;
      }
    }
    return has_converged ? top : std::nullopt;
  }

  /// The Rayleigh quotient and the true residual of one of Spectra's vectors, if it is a new one.
  std::optional<LockedPair> measured(std::vector<double> vector) {
    vector.resize(length_);
    // Eigen's last product rounds by the sizes of the caches, so all take the first process's.
    if (is_distributed(context_) && context_.cluster->number() > 0) std::ranges::fill(vector, 0);
    all_reduce(context_, vector);
    project(vector);
    auto v = as_column(vector);
    if (!(v.norm() > 0.5)) return std::nullopt;
    v.normalize();
    std::vector<double> product = vector;
    apply_deflated(product);
    const double value = v.dot(as_column(product));
    const double residual = (as_column(product) - value * v).norm();
    return LockedPair{value, residual, std::move(vector), run_};
  }

  GramEigenpairs<double> result() {
    const Context local = on_this_process(context_);
    BasicMatrix<double> vectors(length_, locked_.size(), local);
    for_each_row(length_, local, [&](std::size_t r) {
      for (std::size_t c = 0; c < locked_.size(); ++c) vectors(r, c) = locked_[c].vector[r];
    });
    const std::size_t rank =
        request_.energy ? std::max<std::size_t>(locked_.size(), 1) : request_.rank;
    std::vector<double> values(rank);
    std::ranges::transform(locked_, values.begin(), &LockedPair::value);
    const bool is_one_run = std::ranges::count(locked_, 0U, &LockedPair::run) == std::ssize(values);
    locked_.clear();

    Basis<double> basis(length_, local);
    basis.replace(0, std::move(vectors));
    basis.extend_to(rank);
    return {std::move(values), std::move(basis).join(), is_one_run};
  }

  const LinearOperator& a_;
  Transpose side_;
  const SvdRequest& request_;
  const Context& context_;
  std::size_t length_;
  double accuracy_;  // The residual allowed, over the value. It bounds the value's error too.
  Persistence persistence_;
  bool is_exact_;
  std::vector<double> image_;
  std::vector<LockedPair> locked_;  // Between runs, largest first.
  double largest_ = 0;
  std::size_t run_ = 0;
  std::size_t gain_ = 0;      // The pairs that the last run added.
  bool is_checking_ = false;  // The last run began with enough pairs.
  std::size_t spare_ = least_spare;
  std::size_t products_ = 0;
};

}  // namespace

GramEigenpairs<double> spectra_eigenpairs(const LinearOperator& a, Transpose side,
                                          const SvdRequest& request, Persistence persistence,
                                          const Context& context) {
  if (auto pairs = Deflation(a, side, request, persistence, false, context).solve()) {
    return std::move(*pairs);
  }
  return *Deflation(a, side, request, persistence, true, context).solve();
}

}  // namespace sparserec
