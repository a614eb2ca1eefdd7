#include "recommend/training/ranker.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/loops.hpp"
#include "kernels/products.hpp"
#include "kernels/vector.hpp"
#include "linalg/dense.hpp"

namespace sparserec {
namespace {

/// g: the reciprocal of the best DCG@10, and less where more items are relevant than a list holds.
double gain_of_hit(std::size_t relevant) {
  constexpr std::size_t length = 10;
  double best = 0;
  for (std::size_t place = 0; place < std::min(relevant, length); ++place)
    best += 1 / std::log2(place + 2.0);
  return 1 / (best * std::sqrt(std::max(1.0, static_cast<double>(relevant) / length)));
}

/// A loss near some W. Row t of the gradient, and block (t, t') of the Hessian, are over features.
struct Expansion {
  Expansion() = default;
  explicit Expansion(std::size_t features)
      : gradient(trait_count, features),
        hessian(trait_count * trait_count, features * padded(features)) {}

  Expansion& operator+=(const Expansion& other) {
    if (gradient.rows() == 0) return *this = other;
    loss += other.loss;
    for (std::size_t t = 0; t < gradient.rows(); ++t)
      kernels::add_scaled(1, other.gradient.row(t), gradient.row(t));
    for (std::size_t b = 0; b < hessian.rows(); ++b)
      kernels::add_scaled(1, other.hessian.row(b), hessian.row(b));
    return *this;
  }

  double loss = 0;
  Matrix gradient;
  Matrix hessian;  ///< A row for each block with t' ≤ t.
};

/// One thread's sums over lists.
class ChoiceSums {
 public:
  ChoiceSums(MatrixView weights, bool keeps_seen)
      : weights_(weights),
        keeps_seen_(keeps_seen),
        sums_(weights.rows),
        vectors_(2, weights.rows),
        covariance_(weights.rows, weights.rows) {}

  void add(const UserChoice& choice) {
    const MatrixView x =
        choice.features.view().row_range(0, keeps_seen_ ? choice.features.rows() : choice.unseen);
    const std::span<const Index> chosen(choice.chosen.begin(),
                                        std::ranges::lower_bound(choice.chosen, x.rows));
    if (chosen.empty()) return;
    const auto gain =
        static_cast<float>(gain_of_hit(choice.relevant + (keeps_seen_ ? choice.repeats : 0)));
    const float mass = gain * chosen.size();

    const double log_sum = softmax(x, choice.traits);
    // The slope is Σ_chosen g (E[x] − x_c).
    const std::span<float> slope = moments(x);
    for (float& value : slope) value *= mass;
    for (const Index c : chosen) {
      sums_.loss += gain * (log_sum - scores_[c]);
      kernels::add_scaled(-gain, x.row(c), slope);
    }
    const std::span<const float> covariance(&covariance_(0, 0), sums_.hessian.columns());
    for (std::size_t t = 0; t < trait_count; ++t) {
      kernels::add_scaled(choice.traits[t], slope, sums_.gradient.row(t));
      for (std::size_t u = 0; u <= t; ++u) {
        kernels::add_scaled(mass * choice.traits[t] * choice.traits[u], covariance,
                            sums_.hessian.row(t * trait_count + u));
      }
    }
  }

  Expansion take() && { return std::move(sums_); }

 private:
  /// Sets the scores and the chances, and returns log Σ exp s.
  double softmax(MatrixView x, const Traits& traits) {
    const std::span<float> own = vectors_.row(0);
    for (std::size_t f = 0; f < weights_.rows; ++f)
      own[f] = std::inner_product(traits.begin(), traits.end(), &weights_(f, 0), 0.0F);
    scores_.resize(x.rows);
    for (std::size_t c = 0; c < x.rows; ++c) scores_[c] = kernels::dot(x.row(c), own);
    const float highest = std::ranges::max(scores_);
    // Smaller chances would only slow the products down, as subnormal numbers.
    chances_ =
        mapped(scores_, [&](float score) { return std::exp(std::max(score - highest, -30.0F)); });
    const float sum = std::accumulate(chances_.begin(), chances_.end(), 0.0F);
    for (float& chance : chances_) chance /= sum;
    return highest + std::log(sum);
  }

  /// Sets Cov(x) under the chances, and returns E[x].
  std::span<float> moments(MatrixView x) {
    const std::span<float> mean = vectors_.row(1);
    std::ranges::fill(mean, 0);
    for (std::size_t c = 0; c < x.rows; ++c) kernels::add_scaled(chances_[c], x.row(c), mean);
    if (deviations_.rows() < x.rows) deviations_ = Matrix(2 * x.rows, x.columns);
    const MatrixRef deviations = deviations_.ref().row_range(0, x.rows);
    for (std::size_t c = 0; c < x.rows; ++c) {
      std::ranges::transform(x.row(c), mean, deviations.row(c).begin(),
                             [root = std::sqrt(chances_[c])](float value, float usual) {
                               return root * (value - usual);
                             });
    }
    kernels::multiply_transposed(deviations, deviations, covariance_);
    return mean;
  }

  MatrixView weights_;
  bool keeps_seen_;
  Expansion sums_;
  Matrix vectors_;
  Matrix covariance_;
  Matrix deviations_;
  std::vector<float> scores_;
  std::vector<float> chances_;
};

class RankerProblem {
 public:
  RankerProblem(std::span<const UserChoice> choices, std::span<const Prior> priors, bool keeps_seen,
                const Context& context)
      : choices_(choices),
        priors_(priors),
        keeps_seen_(keeps_seen),
        context_(context),
        weights_(priors.size(), trait_count) {
    for (std::size_t f = 0; f < priors.size(); ++f) {
      weights_(f, 0) = static_cast<float>(priors[f].mean);
      for (std::size_t t = 0; t < trait_count && priors[f].deviation > 0; ++t)
        free_.push_back({f, t});
    }
  }

  Matrix solve() && {
    if (choices_.empty()) return std::move(weights_);
    do {
      descend();
    } while (drop_negative_features());
    return std::move(weights_);
  }

 private:
  struct Unknown {
    std::size_t feature;
    std::size_t trait;
  };

  double precision(Unknown w) const {
    return std::pow(priors_[w.feature].deviation / (w.trait > 0 ? 2 : 1), -2);
  }

  Expansion expand(const Matrix& weights) const {
    auto sums = parallel_sum<Expansion>(context_, choices_.size(), 128, [&](Block block) {
      ChoiceSums own(weights, keeps_seen_);
      for (const UserChoice& choice : choices_.subspan(block.begin, block.size())) own.add(choice);
      return std::move(own).take();
    });
    for (const Unknown w : free_) {
      const double excess =
          weights(w.feature, w.trait) - (w.trait > 0 ? 0 : priors_[w.feature].mean);
      sums.loss += precision(w) * excess * excess / 2;
      sums.gradient(w.trait, w.feature) += static_cast<float>(precision(w) * excess);
    }
    return sums;
  }

  /// H⁻¹ ∇, over the free weights.
  std::vector<double> newton_step(const Expansion& at) const {
    const std::size_t n = free_.size();
    std::vector<double> inverse(n * n);
    for (std::size_t a = 0; a < n; ++a) {
      for (std::size_t b = 0; b <= a; ++b) {
        const auto [low, high] = std::minmax(free_[a].trait, free_[b].trait);
        inverse[a * n + b] = at.hessian(
            high * trait_count + low, free_[a].feature * padded(priors_.size()) + free_[b].feature);
      }
      // Beside the prior, a little more than the rounding of sums in floats.
      inverse[a * n + a] = 1.0001 * inverse[a * n + a] + precision(free_[a]);
    }
    invert_positive_definite(inverse, n);
    std::vector<double> step(n);
    for (std::size_t a = 0; a < n; ++a) {
      for (std::size_t b = 0; b < n; ++b)
        step[a] += inverse[a * n + b] * at.gradient(free_[b].trait, free_[b].feature);
    }
    return step;
  }

  /// Until a step promises less than a tenth of one list's worth. A step that does harm is halved.
  void descend() {
    constexpr int most_expansions = 40;
    Expansion here = expand(weights_);
    double length = 1;
    for (int count = 0; count < most_expansions && !free_.empty(); ++count) {
      const std::vector<double> step = newton_step(here);
      Matrix moved = weights_;
      double promised = 0;
      for (std::size_t a = 0; a < step.size(); ++a) {
        moved(free_[a].feature, free_[a].trait) -= static_cast<float>(length * step[a]);
        promised += step[a] * here.gradient(free_[a].trait, free_[a].feature) / 2;
      }
      if (promised < 0.1) {
        weights_ = std::move(moved);
        return;
      }
      if (Expansion there = expand(moved); there.loss < here.loss) {
        here = std::move(there);
        weights_ = std::move(moved);
        length = 1;
      } else {
        length /= 2;
      }
    }
  }

  bool drop_negative_features() {
    const auto is_negative = [&](Unknown w) {
      return priors_[w.feature].is_nonnegative && weights_(w.feature, 0) < 0;
    };
    const auto dropped = std::ranges::stable_partition(free_, std::not_fn(is_negative));
    for (const Unknown w : dropped) weights_(w.feature, w.trait) = 0;
    const bool has_dropped = !dropped.empty();
    free_.erase(dropped.begin(), dropped.end());
    return has_dropped;
  }

  std::span<const UserChoice> choices_;
  std::span<const Prior> priors_;
  bool keeps_seen_;
  const Context& context_;
  Matrix weights_;
  std::vector<Unknown> free_;
};

}  // namespace

Matrix learn_ranker(std::span<const UserChoice> choices, std::span<const Prior> priors,
                    bool keeps_seen, const Context& context) {
  return RankerProblem(choices, priors, keeps_seen, context).solve();
}

}  // namespace sparserec
