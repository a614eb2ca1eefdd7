// funk-svd: factors and biases, learnt on the observed ratings by stochastic gradient descent
// (Funk 2006; Koren, Bell and Volinsky 2009).
//
//   predictor  r_ui = μ + b_u + b_i + p_u · q_i
//   objective  Σ (r_ui − μ − b_u − b_i − p_u · q_i)² + Σ λ(n) |vector|² + Σ λ_bias bias²
//   cost       O(ratings × rank) an epoch

#include "recommend/training/descent.hpp"

namespace sparserec::models::funk_svd {
namespace {

constexpr FactorForm form = FactorForm::biased;

constexpr DescentDefaults adaptive{
    .rank = 64, .epochs = 10, .step = 0.25, .reg = 1.05, .reg_exponent = 0.5, .init = 0.05};

void resolve(Settings& settings, const TrainingData& data) {
  resolve_descent(settings, data, form, is_adaptive(settings) ? adaptive : textbook_descent);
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
