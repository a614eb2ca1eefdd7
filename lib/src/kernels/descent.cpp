#include "kernels/descent.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <type_traits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/descent.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sparserec::kernels::HWY_NAMESPACE {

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

template <Form form>
HWY_INLINE void store(Vector x, float* to) {
  const Floats d;
  hn::Store(form == Form::non_negative ? hn::Max(hn::Zero(d), x) : x, d, to);
}

/// Calls `visit` with a batch's size as a constant.
template <class Visit>
HWY_INLINE void with_size(Index size, const Visit& visit) {
  static_assert(descent_batch == 4);
  if (size == 4) return visit(std::integral_constant<std::size_t, 4>());
  if (size == 3) return visit(std::integral_constant<std::size_t, 3>());
  if (size == 2) return visit(std::integral_constant<std::size_t, 2>());
  visit(std::integral_constant<std::size_t, 1>());
}

/// The two halves of a step on a batch of `Count` ratings. `Columns` is 0, or the padded rank if
/// that is known, so that the loops unroll.
template <Form form, std::size_t Columns>
struct BatchDescent : RatingDescent {
  HWY_INLINE std::size_t columns() const {
    return Columns > 0 ? Columns : padded(items.vectors.columns);
  }

  template <std::size_t Count>
  HWY_INLINE Quad errors_of(Run batch) const {
    const Floats d;
    const float* const vector = &users.vectors(batch.user, 0);
    const float* q[Count];
    Vector products[descent_batch] = {hn::Zero(d), hn::Zero(d), hn::Zero(d), hn::Zero(d)};
    Quad given{};
    Quad biases{};
    std::memcpy(&given, &ratings.values[batch.begin], Count * sizeof(float));
#pragma GCC unroll 4
    for (std::size_t j = 0; j < Count; ++j) {
      const Index item = ratings.indices[batch.begin + j];
      q[j] = &items.vectors(item, 0);
      biases[j] = items.biases[item];
    }
    for (std::size_t k = 0; k < columns(); k += lanes) {
      const Vector p = hn::Load(d, vector + k);
#pragma GCC unroll 4
      for (std::size_t j = 0; j < Count; ++j)
        products[j] = hn::MulAdd(p, hn::Load(d, q[j] + k), products[j]);
    }
    Quad errors = given - biases - (mean + users.biases[batch.user]) - sums_of_lanes(products);
    // Written so that a NaN passes the limits, and shows the divergence.
    const Quad limit{error_limit, error_limit, error_limit, error_limit};
    errors = errors > limit ? limit : errors;
    errors = errors < -limit ? -limit : errors;
    return first_of(errors, Count);
  }

  template <std::size_t Count>
  HWY_INLINE void move(Run batch, const float* errors) const {
    const Floats d;
    float* const vector = &users.vectors(batch.user, 0);
    const LearningRate pace = users.rates[batch.user];
    float* q[Count];
    Vector user_gains[Count];
    Vector item_gains[Count];
    Vector item_keeps[Count];
    float keep = 1;
    float bias_keep = 1;
    float total = 0;
#pragma GCC unroll 4
    for (std::size_t j = 0; j < Count; ++j) {
      const Index item = ratings.indices[batch.begin + j];
      const LearningRate& rate = items.rates[item];
      q[j] = &items.vectors(item, 0);
      user_gains[j] = hn::Set(d, errors[j]);
      item_gains[j] = hn::Mul(user_gains[j], hn::Set(d, rate.step));
      item_keeps[j] = hn::Set(d, rate.keep);
      const float error = hn::GetLane(user_gains[j]);
      items.biases[item] = rate.bias_keep * items.biases[item] + rate.bias_step * error;
      total = j == 0 ? error : total + error;
      keep *= pace.keep;
      bias_keep *= pace.bias_keep;
    }
    users.biases[batch.user] = bias_keep * users.biases[batch.user] + pace.bias_step * total;

    for (std::size_t k = 0; k < columns(); k += lanes) {
      const Vector p = hn::Load(d, vector + k);
      Vector slope = p;
#pragma GCC unroll 4
      for (std::size_t j = 0; j < Count; ++j) {
        const Vector item = hn::Load(d, q[j] + k);
        slope = j == 0 ? hn::Mul(user_gains[j], item) : hn::MulAdd(user_gains[j], item, slope);
        store<form>(hn::MulAdd(item_gains[j], p, hn::Mul(item_keeps[j], item)), q[j] + k);
      }
      Vector kept = hn::Mul(hn::Set(d, keep), p);
      if constexpr (form == Form::anchored)
        kept = hn::MulAdd(hn::Set(d, 1 - keep), hn::Load(d, &anchors(batch.user, k)), kept);
      store<form>(hn::MulAdd(hn::Set(d, pace.step), slope, kept), vector + k);
    }
  }
};

/// Cuts runs into batches.
class Batches {
 public:
  explicit Batches(std::span<const Run> runs) : next_(runs.data()), end_(next_ + runs.size()) {}

  bool empty() const { return rest_.size == 0 && next_ == end_; }

  HWY_INLINE Run take(const auto& descent) {
    if (rest_.size == 0) {
      prefetch_run(descent, next_[std::min<std::size_t>(lookahead, end_ - next_ - 1)]);
      rest_ = *next_++;
    }
    const Run batch{rest_.begin, std::min<Index>(rest_.size, descent_batch), rest_.user};
    rest_.begin += batch.size;
    rest_.size -= batch.size;
    for (std::size_t j = 0; j < descent_batch && rest_.size >= descent_batch; ++j) {
      const float* const item = &descent.items.vectors(descent.ratings.indices[rest_.begin + j], 0);
      prefetch({item, descent.columns()});
    }
    return batch;
  }

 private:
  /// The ratings stay where they are, in their rows, so each run starts at a new place in memory.
  static HWY_INLINE void prefetch_run(const RatingDescent& descent, const Run& run) {
    for (const Offset at : {run.begin, run.begin + run.size / 2, run.begin + run.size - 1}) {
      hwy::Prefetch(&descent.ratings.indices[at]);
      hwy::Prefetch(&descent.ratings.values[at]);
    }
    prefetch(descent.users.vectors.row(run.user));
    hwy::Prefetch(&descent.users.rates[run.user]);
  }

  const Run* next_;
  const Run* end_;
  Run rest_;
};

// A batch's errors take long to sum, and meanwhile the batch before it moves.
template <Form form, std::size_t Columns>
HWY_NOINLINE HWY_FLATTEN double descend_runs(const RatingDescent& given,
                                             std::span<const Run> runs) {
  const BatchDescent<form, Columns> descent{given};
  Batches first(runs.first((runs.size() + 1) / 2));
  Batches second(runs.last(runs.size() / 2));
  Quad squared_errors{};
  Run waiting;
  float waiting_errors[descent_batch];
  const auto move_waiting = [&]() {
    if (waiting.size == 0) return;
    with_size(waiting.size,
              [&](auto size) { descent.template move<size()>(waiting, waiting_errors); });
    waiting.size = 0;
  };
  const auto step = [&](Batches& batches) {
    if (batches.empty()) return;
    const Run batch = batches.take(descent);
    if (batch.user == waiting.user) move_waiting();
    Quad errors;
    with_size(batch.size, [&](auto size) { errors = descent.template errors_of<size()>(batch); });
    move_waiting();
    waiting = batch;
    std::memcpy(waiting_errors, &errors, sizeof errors);
    squared_errors += errors * errors;
  };
  while (!first.empty() || !second.empty()) {
    step(first);
    step(second);
  }
  move_waiting();
  return sum_of(squared_errors);
}

template <Form form>
double descend_as(const RatingDescent& descent, std::span<const Run> runs) {
  const std::size_t columns = padded(descent.items.vectors.columns);
  if (form == Form::free && columns == 48) return descend_runs<Form::free, 48>(descent, runs);
  return columns == 64 ? descend_runs<form, 64>(descent, runs)
                       : descend_runs<form, 0>(descent, runs);
}

double descend(const RatingDescent& descent, std::span<const Run> runs) {
  [[maybe_unused]] const FlushDenormals flush;
  if (descent.non_negative) return descend_as<Form::non_negative>(descent, runs);
  if (descent.anchors.rows > 0) return descend_as<Form::anchored>(descent, runs);
  return descend_as<Form::free>(descent, runs);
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
