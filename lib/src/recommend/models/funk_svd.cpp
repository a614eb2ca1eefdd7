// funk-svd: factors and biases, learnt on the observed ratings by stochastic gradient descent
// (Funk 2006; Koren, Bell and Volinsky 2009).
//
//   predictor  r_ui = μ + b_u + b_i + p_u · q_i
//   objective  Σ (r_ui − μ − b_u − b_i − p_u · q_i)² + Σ λ(n) |vector|² + Σ λ_bias bias²
//   cost       O(ratings × rank) an epoch

#include <algorithm>
#include <cmath>

#include "recommend/training/descent.hpp"

namespace sparserec::models::funk_svd {
namespace {

constexpr FactorForm form = FactorForm::biased;

/// From a small start, a direction of the ratings grows at a rate of the step times the excess of
/// its singular value over the penalty. So a short run needs less penalty to keep the noise down,
/// and shrinks the strong directions less. Large data has more of those, and gets smaller steps.
DescentDefaults adaptive(const Settings& settings, const TrainingData& data) {
  const double entries = data.shape().entries;
  const double deviation = data.deviation();
  // Noise grows faster where one side has far more ratings a row than the other.
  const double imbalance = std::sqrt(data.noise_level(0.5) / (2 * deviation));
  DescentDefaults defaults{
      .rank = entries < 5e6 ? 48.0 : 64.0,
      .epochs = 6,
      .step = 0.36 * std::clamp(std::pow(entries / 2e5, -1.0 / 6), 0.5, 1.0) / imbalance,
      .reg_exponent = 0.5,
      .init = 0.006};

  const auto chosen = [&](const char* name, double usual, double unit) {
    return settings.is_auto(name) ? usual : settings.real(name) / unit;
  };
  const double epochs = chosen("epochs", defaults.epochs, 1);
  // A longer run can afford smaller steps, and needs them if it may stop early.
  defaults.step *= std::clamp(std::sqrt(defaults.epochs / epochs), 0.65, 1.0);
  const double duration =
      imbalance * chosen("step", defaults.step, 1 / deviation) * (epochs + 1) / 2;
  const double harmless_growth =
      std::log(0.22 / chosen("init", defaults.init, std::sqrt(deviation)));
  defaults.reg = std::clamp(1.13 - 0.15 * harmless_growth / duration, 0.25, 1.05);
  return defaults;
}

void resolve(Settings& settings, const TrainingData& data) {
  resolve_descent(settings, data, form,
                  is_adaptive(settings) ? adaptive(settings, data) : textbook_descent);
}

}  // namespace

ModelDefinition definition() {
  return {.name = "funk-svd",
          .summary = "Factors and biases by stochastic gradient descent",
          .task = Task::ratings,
          .explains = Explains::new_histories,
          .parameters = descent_parameters(form),
          .resolve = resolve,
          .memory = descent_memory,
          .train = train_by_epochs<Descent, form>,
          .open = open_with_ridge<descent_penalties, form>};
}

}  // namespace sparserec::models::funk_svd
