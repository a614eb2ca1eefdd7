// pmf: probabilistic matrix factorisation, which has no biases (Salakhutdinov and Mnih 2008).
//
//   predictor  r_ui = p_u · q_i − shift
//   objective  Σ (r_ui + shift − p_u · q_i)² + Σ λ(n) |vector|²
//   cost       O(ratings × rank) an epoch

#include <fmt/format.h>

#include "recommend/training/descent.hpp"

namespace sparserec::models::pmf {
namespace {

constexpr FactorForm form = FactorForm::unbiased;

constexpr DescentDefaults adaptive{
    .rank = 64, .epochs = 15, .step = 0.2, .reg = 0.95, .reg_exponent = 0.7, .init = 0.03};

// One direction has to do the biases' work, and can if all vectors share it: that is, if the mean
// stands clear of 0. Too far from 0, and the penalty drags every prediction down.
void resolve(Settings& settings, const TrainingData& data) {
  const double mean = mean_rating(data.rated().matrix(), data.context());
  const double shift = is_adaptive(settings) ? 1.5 * data.deviation() - mean : 0;
  // With more digits than usual, since the mean may be large against the deviation.
  settings.resolve("shift", fmt::format("{:.7g}", shift));
  resolve_descent(settings, data, form, is_adaptive(settings) ? adaptive : textbook_descent);
}

}  // namespace

ModelDefinition definition() {
  return {.name = "pmf",
          .summary = "Factors without biases by stochastic gradient descent",
          .task = Task::ratings,
          .explains = Explains::new_histories,
          .parameters = descent_parameters(form),
          .resolve = resolve,
          .memory = descent_memory,
          .train = train_by_epochs<Descent, form>,
          .open = open_with_ridge<descent_penalties, form>};
}

}  // namespace sparserec::models::pmf
