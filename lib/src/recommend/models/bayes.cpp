// bayes: hierarchical Bayesian factorisation by Gibbs sampling (Salakhutdinov and Mnih 2008), with
// "who rated what" (Rendle, Zhang and Koren 2019) and item features in the priors' means.
//
//   predictor  r_ui = μ + b_u + b_i + p_u · q_i + Σ_periods b_u(t), averaged over the posterior
//   priors     (p_u, b_u) ~ N(Σ_j f_uj w_j, Λ⁻¹) over the user's features f; items likewise
//   cost       O(ratings × rank² + (users + items) × rank³) a sweep

#include <algorithm>
#include <cmath>
#include <string>

#include "kernels/normal_equations.hpp"
#include "kernels/vector.hpp"
#include "linalg/products.hpp"
#include "linalg/spectrum.hpp"
#include "recommend/scorers/factors.hpp"
#include "recommend/scorers/time_biases.hpp"
#include "recommend/training/epochs.hpp"
#include "recommend/training/gibbs/sampler.hpp"

namespace sparserec::models::bayes {
namespace {

/// The posterior mean of x = (p_u, b_u) under the learnt prior N(m, Σ), with noise of variance σ²:
///   (σ²Σ⁻¹ + Σ_j v_j v_jᵀ) x = σ²Σ⁻¹ m + Σ_j (r_j − μ − b_j) v_j,   v_j = (q_j, 1).
class PriorFoldIn final : public FoldIn {
 public:
  static void store(const gibbs::Posterior& posterior, double unit, const Context& context,
                    Arrays& arrays) {
    // The items' vectors are uncertain too, which counts as more noise.
    const double noise = 1.5 * posterior.noise + 1e-3;
    SmallMatrix scaled = posterior.summary.covariance;
    for (std::size_t k = 0; k < scaled.rows(); ++k) scaled(k, k) = 1.01 * scaled(k, k) + 1e-6;
    const SmallMatrix penalty = noise * Spectrum(scaled).power(-1);
    arrays.put("prior.penalty", converted<float>(penalty.view()));
    arrays.put("prior.pulls", product(posterior.summary.links, unit * penalty, context));
  }

  explicit PriorFoldIn(const StoredModel& model)
      : items_(ItemFactors::open(model)),
        penalty_(model.arrays.matrix("prior.penalty", rank() + 1, rank() + 1)),
        right_sides_(model.arrays.matrix(
            "prior.pulls", gibbs::history_features(model.catalogue.items), rank() + 1)) {}

  float fold_in(const Query& query, std::span<float> vector) const override {
    if (query.rated.empty()) return 0;
    const std::vector<float> targets = items_.residuals(query.rated);
    kernels::NormalEquations equations(rank() + 1);
    const std::span<float> x = equations.right_side();
    std::copy_n(penalty_.data, penalty_.rows * penalty_.stride, equations.matrix().data);
    gibbs::describe_history(query.seen.indices, items_.vectors.rows, [&](Index feature, float f) {
      kernels::add_scaled(f, right_sides_.row(feature), x);
    });
    equations.add({items_.vectors, query.rated.indices, targets, {}, true});
    equations.add_ridge(std::vector<float>(rank() + 1));
    equations.factorize();
    equations.solve(x);
    std::copy_n(x.begin(), rank(), vector.begin());
    return x[rank()];
  }

 private:
  std::size_t rank() const { return items_.vectors.columns; }

  ItemFactors items_;
  MatrixView penalty_;      ///< σ²Σ⁻¹
  MatrixView right_sides_;  ///< Row j is σ²Σ⁻¹ w_j.
};

/// Parts each row of a Summary's matrix into its factors and its bias, scaling each.
void unpack(MatrixView rows, double factor_unit, double bias_unit, Matrix& factors,
            std::vector<float>& biases) {
  const std::size_t rank = rows.columns - 1;
  factors = Matrix(rows.rows, rank);
  biases.resize(rows.rows);
  for (std::size_t row = 0; row < rows.rows; ++row) {
    for (std::size_t k = 0; k < rank; ++k) {
      factors(row, k) = static_cast<float>(factor_unit * rows(row, k));
    }
    biases[row] = static_cast<float>(bias_unit * rows(row, rank));
  }
}

gibbs::SamplerOptions sampler_options(const Settings& settings) {
  gibbs::SamplerOptions options{.rank = settings.integer("rank"),
                                .stored_rank = settings.integer("stored"),
                                .uses_metadata = settings.flag("features")};
  if (settings.flag("dates")) options.periods.assign(bias_periods.begin(), bias_periods.end());
  return options;
}

class BayesTrainer final : public Trainer {
 public:
  BayesTrainer(const Settings& settings, const TrainingData& data, const Context& context)
      : Trainer(settings, data, context), sampler_(data, sampler_options(settings), context) {}

  double run_epoch(std::size_t /*epoch*/) override { return sampler_.sweep(); }

  double validation_loss(const TrainingData& held_out) override {
    return squared_error(held_out, context_, mean_factors());
  }

  Arrays finish() override {
    Arrays arrays = store_factors(mean_factors(), context_);
    PriorFoldIn::store(sampler_.posterior(), sampler_.unit(), context_, arrays);
    TimeBiases::store(time_biases(), data_.rated(), arrays);
    return arrays;
  }

 private:
  std::vector<PeriodBiases> time_biases() {
    std::vector<PeriodBiases> levels = sampler_.posterior().time_biases;
    for (PeriodBiases& level : levels) {
      for (float& bias : level.biases.values) bias = static_cast<float>(sampler_.unit() * bias);
    }
    return levels;
  }

  Factors mean_factors() {
    const gibbs::Summary& summary = sampler_.posterior().summary;
    const double unit = sampler_.unit();
    Factors factors{.mean = sampler_.mean()};
    unpack(summary.users, unit, unit, factors.users, factors.user_biases);
    unpack(summary.items, 1, unit, factors.items, factors.item_biases);
    kernels::add_scaled(1, mean_time_biases(time_biases(), data_.rated()), factors.user_biases);
    return factors;
  }

  gibbs::Sampler sampler_;
};

// A vector with its bias fills whole cache lines at the ranks 15, 31 and 63.
void resolve(Settings& settings, const TrainingData& data) {
  const Shape& shape = data.shape();
  const double rows = shape.users + shape.items;
  const bool is_thin = shape.entries < 2e4 || shape.entries < 5 * rows;
  const double rank = is_thin ? 7 : shape.entries < 3e5 ? 15 : shape.entries < 3e6 ? 31 : 63;
  settings.resolve("rank", rank);
  settings.resolve("stored", 2.0 * settings.integer("rank") + 1);
  // A sweep of more data says more, and costs more.
  const double affordable = 7e7 / (shape.entries + 10 * rows);
  const double sweeps = std::clamp(std::min(std::sqrt(shape.entries), affordable), 32.0, 256.0);
  settings.resolve("epochs", 8 * std::round(sweeps / 8));
}

double memory(const Settings& settings, const TrainingData& data) {
  const double rows = 1.0 * data.users() + data.items();
  const double width = padded(settings.integer("rank") + 1);
  const double stored = padded(settings.integer("stored") + 1);
  const double per_rating = settings.flag("dates") && !data.all().times().empty() ? 100 : 40;
  return per_rating * data.all().size() + 4 * rows * (10 * width + 5 * stored) +
         100 * (width + stored) * (width + stored);
}

}  // namespace

ModelDefinition definition() {
  return {
      .name = "bayes",
      .summary =
          "Bayesian factorisation by Gibbs sampling: the most accurate, with nothing to tune",
      .task = Task::ratings,
      .parameters = with_epoch_parameters(
          "auto",
          {{.name = "rank",
            .domain = integers(1, 512),
            .default_value = "auto",
            .search = log_range(7, 63),
            .help = "factors in each draw"},
           {.name = "stored",
            .domain = integers(1, 2048),
            .default_value = "auto",
            .help = "factors kept of the mean of the draws; auto is 2 × rank + 1"},
           {.name = "dates",
            .domain = true_or_false(),
            .default_value = "false",
            .help = "learn how each user's bias changes with time, for predictions that give one"},
           {.name = "features",
            .domain = true_or_false(),
            .default_value = "true",
            .help = "use the items' labels and years, if they have metadata"}}),
      .resolve = resolve,
      .memory = memory,
      .train = train_by_epochs<BayesTrainer>,
      .open = open_with_fold_in<PriorFoldIn>};
}

}  // namespace sparserec::models::bayes
