#include "kernels/descent.hpp"

#include <algorithm>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/descent.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sparserec::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::ScalableTag<float>;
using Vector = hn::Vec<Floats>;
constexpr std::size_t lanes = hn::MaxLanes(Floats());
/// How many runs or preferences ahead memory is fetched.
constexpr std::size_t lookahead = 4;

/// Factors that the data does not need shrink without end, and x86 is slow on denormal numbers.
class FlushDenormals {
#if HWY_ARCH_X86
 public:
  FlushDenormals() { _mm_setcsr(saved_ | _MM_FLUSH_ZERO_ON); }
  FlushDenormals(const FlushDenormals&) = delete;
  FlushDenormals& operator=(const FlushDenormals&) = delete;
  ~FlushDenormals() { _mm_setcsr(saved_); }

 private:
  unsigned saved_ = _mm_getcsr();
#endif
};

HWY_INLINE void prefetch(std::span<const float> row) {
  for (std::size_t k = 0; k < row.size(); k += line_floats) hwy::Prefetch(&row[k]);
}

enum class Form { free, anchored, non_negative };

/// Takes one user through a run.
template <Form form>
class RunDescent {
 public:
  HWY_INLINE RunDescent(const RatingDescent& descent, Index user)
      : items_(descent.items),
        p_(descent.users.vectors.row(user)),
        anchor_(form == Form::anchored ? descent.anchors.row(user).data() : nullptr),
        pace_(descent.users.rates[user]),
        mean_(descent.mean),
        error_limit_(descent.error_limit),
        bias_(descent.users.biases[user]) {}

  float bias() const { return bias_; }
  float squared_errors() const { return squared_errors_; }

  template <std::size_t Count>
  HWY_INLINE void step(const Index* items, const float* ratings) {
    const Floats d;
    float* q[Count];
    Vector products[Count];
#pragma GCC unroll 4
    for (std::size_t j = 0; j < Count; ++j) {
      q[j] = &items_.vectors(items[j], 0);
      products[j] = hn::Zero(d);
    }
    for (std::size_t k = 0; k < p_.size(); k += lanes) {
      const Vector p = hn::Load(d, &p_[k]);
#pragma GCC unroll 4
      for (std::size_t j = 0; j < Count; ++j) {
        products[j] = hn::MulAdd(p, hn::Load(d, q[j] + k), products[j]);
      }
    }

    Move moves[Count];
    const float offset = mean_ + bias_;
    float errors = 0;
    float keep = 1;
    float bias_keep = 1;
#pragma GCC unroll 4
    for (std::size_t j = 0; j < Count; ++j) {
      const LearningRate& rate = items_.rates[items[j]];
      float& item_bias = items_.biases[items[j]];
      const Vector target = hn::Set(d, ratings[j] - item_bias - offset);
      const Vector miss = hn::Sub(target, hn::SumOfLanes(d, products[j]));
      const Vector error = limited(miss);
      moves[j] = {hn::Mul(error, hn::Set(d, pace_.step)), hn::Mul(error, hn::Set(d, rate.step)),
                  hn::Set(d, rate.keep)};
      const float e = hn::GetLane(error);
      item_bias = rate.bias_keep * item_bias + rate.bias_step * e;
      errors += e;
      // Not e², for Arm's Min and Max turn a NaN into the limit, and would hide a divergence.
      const float size = std::min(std::abs(hn::GetLane(miss)), error_limit_);
      squared_errors_ += size * size;
      keep *= pace_.keep;
      bias_keep *= pace_.bias_keep;
    }
    bias_ = bias_keep * bias_ + pace_.bias_step * errors;
    move_vectors<Count>(q, moves, keep);
  }

 private:
  struct Move {
    Vector user_gain;
    Vector item_gain;
    Vector item_keep;
  };

  HWY_INLINE Vector limited(Vector error) const {
    const Floats d;
    return hn::Max(hn::Set(d, -error_limit_), hn::Min(hn::Set(d, error_limit_), error));
  }

  static HWY_INLINE void store(Vector x, float* to) {
    const Floats d;
    hn::Store(form == Form::non_negative ? hn::Max(hn::Zero(d), x) : x, d, to);
  }

  template <std::size_t Count>
  HWY_INLINE void move_vectors(float* const* q, const Move* moves, float keep) {
    const Floats d;
    float* const vector = p_.data();
    const std::size_t size = p_.size();
    for (std::size_t k = 0; k < size; k += lanes) {
      const Vector p = hn::Load(d, vector + k);
      Vector next = hn::Mul(hn::Set(d, keep), p);
      if constexpr (form == Form::anchored) {
        next = hn::MulAdd(hn::Set(d, 1 - keep), hn::Load(d, anchor_ + k), next);
      }
#pragma GCC unroll 4
      for (std::size_t j = 0; j < Count; ++j) {
        const Vector item = hn::Load(d, q[j] + k);
        next = hn::MulAdd(moves[j].user_gain, item, next);
        store(hn::MulAdd(moves[j].item_gain, p, hn::Mul(moves[j].item_keep, item)), q[j] + k);
      }
      store(next, vector + k);
    }
  }

  Side items_;
  std::span<float> p_;
  const float* anchor_;
  LearningRate pace_;
  float mean_;
  float error_limit_;
  float bias_;
  float squared_errors_ = 0;
};

/// The ratings stay where they are, in their rows, so each run starts at a new place in memory.
HWY_INLINE void prefetch_run(const RatingDescent& descent, const Run& run) {
  const Offset last = run.begin + run.size - 1;
  for (const Offset at : {run.begin, last}) {
    hwy::Prefetch(&descent.ratings.indices[at]);
    hwy::Prefetch(&descent.ratings.values[at]);
  }
  prefetch(descent.users.vectors.row(run.user));
}

/// The items of the batch that starts `first` entries into the run, if there is one.
HWY_INLINE void prefetch_batch(const RatingDescent& descent, const Run& run, std::size_t first) {
  for (std::size_t j = first; j < std::min<std::size_t>(first + descent_batch, run.size); ++j) {
    prefetch(descent.items.vectors.row(descent.ratings.indices[run.begin + j]));
  }
}

template <Form form>
HWY_NOINLINE double descend_runs(const RatingDescent& descent, std::span<const Run> runs) {
  static_assert(descent_batch == 4);
  double squared_errors = 0;
  for (std::size_t r = 0; r < runs.size(); ++r) {
    prefetch_run(descent, runs[std::min(r + lookahead, runs.size() - 1)]);
    prefetch_batch(descent, runs[std::min(r + 1, runs.size() - 1)], 0);
    const Run run = runs[r];
    const Index* items = &descent.ratings.indices[run.begin];
    const float* ratings = &descent.ratings.values[run.begin];
    RunDescent<form> user(descent, run.user);
    std::size_t j = 0;
    for (; j + 4 <= run.size; j += 4) {
      prefetch_batch(descent, run, j + 4);
      user.template step<4>(items + j, ratings + j);
    }
    if (run.size - j == 3) user.template step<3>(items + j, ratings + j);
    if (run.size - j == 2) user.template step<2>(items + j, ratings + j);
    if (run.size - j == 1) user.template step<1>(items + j, ratings + j);
    descent.users.biases[run.user] = user.bias();
    squared_errors += user.squared_errors();
  }
  return squared_errors;
}

double descend(const RatingDescent& descent, std::span<const Run> runs) {
  [[maybe_unused]] const FlushDenormals flush;
  if (descent.non_negative) return descend_runs<Form::non_negative>(descent, runs);
  if (descent.anchors.rows > 0) return descend_runs<Form::anchored>(descent, runs);
  return descend_runs<Form::free>(descent, runs);
}

/// Returns σ(−x).
HWY_INLINE float descend_preference(std::span<float> user, float* chosen, float* other,
                                    const LearningRate& rate) {
  const Floats d;
  Vector products = hn::Zero(d);
  for (std::size_t k = 0; k < user.size(); k += lanes) {
    const Vector difference = hn::Sub(hn::Load(d, chosen + k), hn::Load(d, other + k));
    products = hn::MulAdd(hn::Load(d, &user[k]), difference, products);
  }
  const float misranking = 1 / (1 + std::exp(hn::GetLane(hn::SumOfLanes(d, products))));
  const Vector gain = hn::Set(d, rate.step * misranking);
  const Vector keep = hn::Set(d, rate.keep);
  for (std::size_t k = 0; k < user.size(); k += lanes) {
    const Vector p = hn::Load(d, &user[k]);
    const Vector i = hn::Load(d, chosen + k);
    const Vector j = hn::Load(d, other + k);
    hn::Store(hn::MulAdd(gain, hn::Sub(i, j), hn::Mul(keep, p)), d, &user[k]);
    hn::Store(hn::MulAdd(gain, p, hn::Mul(keep, i)), d, chosen + k);
    hn::Store(hn::NegMulAdd(gain, p, hn::Mul(keep, j)), d, other + k);
  }
  return misranking;
}

double descend_preferences(MatrixRef users, MatrixRef items, const LearningRate& rate,
                           std::span<const Preference> preferences) {
  [[maybe_unused]] const FlushDenormals flush;
  double doubts = 0;
  for (std::size_t n = 0; n < preferences.size(); ++n) {
    const Preference& soon = preferences[std::min(n + lookahead, preferences.size() - 1)];
    prefetch(users.row(soon.user));
    prefetch(items.row(soon.chosen));
    prefetch(items.row(soon.other));

    const auto [user, i, j] = preferences[n];
    doubts += descend_preference(users.row(user), &items(i, 0), &items(j, 0), rate);
  }
  return doubts;
}

}  // namespace sparserec::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sparserec::kernels {

HWY_EXPORT(descend);
HWY_EXPORT(descend_preferences);

double descend(const RatingDescent& descent, std::span<const Run> runs) {
  return HWY_DYNAMIC_DISPATCH(descend)(descent, runs);
}

double descend_preferences(MatrixRef users, MatrixRef items, const LearningRate& rate,
                           std::span<const Preference> preferences) {
  return HWY_DYNAMIC_DISPATCH(descend_preferences)(users, items, rate, preferences);
}

}  // namespace sparserec::kernels
#endif
