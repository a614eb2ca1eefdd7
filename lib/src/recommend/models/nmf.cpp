// nmf: factors that are never negative, by projected gradient descent or by multiplicative updates
// (Lee and Seung 2001; Luo, Zhou, Xia and Zhu 2014).
//
//   predictor  r_ui = p_u · q_i − shift, with p, q ≥ 0
//   objective  Σ (r_ui + shift − p_u · q_i)² + Σ λ(n) |vector|²
//   cost       O(ratings × rank) an epoch

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/fail.hpp"
#include "kernels/normal_equations.hpp"
#include "kernels/vector.hpp"
#include "linalg/csr.hpp"
#include "recommend/sizes.hpp"
#include "recommend/training/descent.hpp"
#include "recommend/training/random_factors.hpp"

namespace sparserec::models::nmf {
namespace {

constexpr FactorForm form = FactorForm::non_negative;

constexpr DescentDefaults adaptive{
    .rank = 64, .epochs = 15, .step = 0.3, .reg = 0.85, .reg_exponent = 0.7, .init = 0.05};
/// The factors start uniform between 0 and 1. No step is taken.
constexpr DescentDefaults multiplicative{
    .rank = 15, .epochs = 50, .step = 1, .reg = 0.06, .reg_exponent = 1, .init = 0.2887};

/// Both sides move at once, each from the same estimates.
class MultiplicativeUpdates final : public Trainer {
 public:
  MultiplicativeUpdates(const Settings& settings, const TrainingData& data, const Context& context)
      : Trainer(settings, data, context),
        by_user_(data.rated().matrix()),
        by_item_(transpose(by_user_, context)),
        penalty_(descent_penalties(settings, form).vector) {
    const std::size_t rank = settings.integer("rank");
    const Uniform distribution = Uniform::from_zero(settings.real("init"));
    factors_ = {
        .mean = -settings.real("shift"),
        .users = random_factors(row_sizes(by_user_), rank, distribution, "user factors", context),
        .items = random_factors(row_sizes(by_item_), rank, distribution, "item factors", context)};
  }

  double run_epoch(std::size_t /*epoch*/) override {
    Matrix users = updated(by_user_, factors_.users, factors_.items);
    factors_.items = updated(by_item_, factors_.items, factors_.users);
    factors_.users = std::move(users);
    const std::span<const float> all(factors_.items.view().data,
                                     by_item_.rows * factors_.items.view().stride);
    return kernels::dot(all, all);
  }

  double validation_loss(const TrainingData& held_out) override {
    return squared_error(held_out, context_, factors_);
  }

  Arrays finish() override { return store_factors(std::move(factors_), context_); }

 private:
  /// p ← p ∘ Σ r_ui q_i / (Σ (p · q_i) q_i + λ p)
  Matrix updated(SparseView ratings, MatrixView vectors, MatrixView others) const {
    Matrix next(vectors.rows, vectors.columns);
    parallel_for(context_, ratings.rows, row_grain(ratings), [&](Block block) {
      Buffer<float> denominator;
      for (Index r = block.begin; r < block.end; ++r) {
        const SparseRow row = ratings.row(r);
        const std::span<const float> p = vectors.row(r);
        const std::span<float> numerator = next.row(r);
        denominator.assign(p.size(), 0);
        kernels::add_scaled(penalty_.at(row.size()), p, denominator);
        for (std::size_t j = 0; j < row.size(); ++j) {
          const std::span<const float> q = others.row(row.indices[j]);
          kernels::add_scaled(std::max<float>(0, row.values[j] - factors_.mean), q, numerator);
          kernels::add_scaled(kernels::dot(p, q), q, denominator);
        }
        for (std::size_t k = 0; k < p.size(); ++k) {
          numerator[k] = denominator[k] == 0 ? 0 : numerator[k] * (p[k] / denominator[k]);
        }
      }
    });
    return next;
  }

  SparseView by_user_;
  SparseMatrix by_item_;
  Penalty penalty_;
  Factors factors_;
};

/// Ridge regression under p ≥ 0, by coordinate descent on the normal equations A p = b.
class NonNegativeFoldIn final : public FoldIn {
 public:
  explicit NonNegativeFoldIn(const StoredModel& model)
      : items_(ItemFactors::open(model)),
        penalty_(descent_penalties(model.settings, form).vector) {}

  float fold_in(const Query& query, std::span<float> p) const override {
    if (query.rated.empty()) return 0;
    kernels::NormalEquations equations = equations_of(query.rated);
    const MatrixView a = equations.matrix();
    const std::span<float> residual = equations.right_side().first(p.size());
    for (std::size_t sweep = 0; sweep < max_sweeps; ++sweep) {
      float largest_change = 0;
      for (std::size_t k = 0; k < a.rows; ++k) {
        const float change = std::max(-p[k], residual[k] / a(k, k));
        if (change == 0) continue;
        p[k] += change;
        kernels::add_scaled(-change, a.row(k), residual);
        largest_change = std::max(largest_change, std::abs(change));
      }
      if (largest_change <= tolerance * std::ranges::max(p)) break;
    }
    return 0;
  }

 private:
  static constexpr std::size_t max_sweeps = 1000;
  static constexpr float tolerance = 1e-4F;

  kernels::NormalEquations equations_of(SparseRow rated) const {
    const std::size_t rank = items_.vectors.columns;
    std::vector<float> targets(rated.values.begin(), rated.values.end());
    for (float& target : targets) target -= static_cast<float>(items_.mean);
    kernels::NormalEquations equations(rank);
    equations.add({items_.vectors, rated.indices, targets});
    equations.add_ridge(std::vector(rank, penalty_.at(rated.size())));
    const MatrixRef a = equations.matrix();
    for (std::size_t r = 0; r < rank; ++r) {
      for (std::size_t c = 0; c < r; ++c) a(r, c) = a(c, r);
    }
    return equations;
  }

  ItemFactors items_;
  Penalty penalty_;
};

void resolve(Settings& settings, const TrainingData& data) {
  const float needed = 0 - data.interpretation().scale.min;
  // In full, since a rounded shift could leave the lowest rating below 0.
  settings.resolve("shift",
                   fmt::format("{}", is_adaptive(settings) ? needed : std::max(0.0F, needed)));
  if (static_cast<float>(settings.real("shift")) < needed) {
    fail(ErrorCode::bad_data,
         "nmf: shift={} leaves ratings below 0, which its factors cannot reach. Give a shift of at "
         "least {}, or none.",
         settings.text("shift"), needed);
  }
  resolve_descent(settings, data, form, is_adaptive(settings) ? adaptive : multiplicative);
}

double memory(const Settings& settings, const TrainingData& data) {
  const Sizes n(data);
  const double rank = settings.real("rank");
  return is_adaptive(settings) ? descent_memory(settings, data)
                               : n.factors(rank) + n.vectors(rank) + n.by_item() + n.transposing();
}

Arrays train(const Settings& settings, const TrainingData& data, const Context& context) {
  return is_adaptive(settings) ? train_by_epochs<Descent, form>(settings, data, context)
                               : train_by_epochs<MultiplicativeUpdates>(settings, data, context);
}

}  // namespace

ModelDefinition definition() {
  return {.name = "nmf",
          .summary = "Non-negative factors, which read as parts of a taste",
          .task = Task::ratings,
          .parameters = descent_parameters(form),
          .resolve = resolve,
          .memory = memory,
          .train = train,
          .open = open_with_fold_in<NonNegativeFoldIn>};
}

}  // namespace sparserec::models::nmf
