// Stochastic gradient descent on
//   Σ (r_ui − μ − b_u − b_i − p_u · q_i)² + Σ λ(n) |vector|² + Σ λ_bias(n) bias²,
// where the last two sums run over the users and the items, and n counts a row's ratings.
//
// The plain solver is Funk's (2006): one constant step, and one penalty that is paid at each
// rating. The adaptive solver needs far fewer epochs. It starts from the baseline's biases, its
// step falls linearly to 0, and rows with many ratings take smaller steps, as AdaGrad would make
// them do, but with no state to read and write.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "kernels/descent.hpp"
#include "recommend/scorers/ridge_fold_in.hpp"
#include "recommend/training/epochs.hpp"
#include "recommend/training/grid.hpp"

namespace sparserec {

/// Without biases, −μ is the parameter `shift`.
enum class FactorForm { biased, unbiased, non_negative };

/// The users or the items, with how fast each one moves.
class LearningRates {
 public:
  LearningRates(std::vector<Index> counts, const Settings& settings, FactorForm form);

  std::span<const Index> counts() const { return counts_; }
  /// At this share of the first step. Valid until the next call.
  std::span<const kernels::LearningRate> at(double share, const Context& context);

 private:
  struct FirstRates {
    double step = 0;
    double penalty = 0;  ///< At each rating.
    double bias_step = 0;
    double bias_penalty = 0;
  };

  std::vector<Index> counts_;
  std::vector<FirstRates> first_rates_;  ///< By count.
  std::vector<kernels::LearningRate> rates_;
};

class Descent : public Trainer {
 public:
  Descent(const Settings& settings, const TrainingData& data, const Context& context,
          FactorForm form);

  double run_epoch(std::size_t epoch) override { return sweep(problem(epoch), epoch); }
  double validation_loss(const TrainingData& held_out) override;
  Arrays finish() override;

 protected:
  kernels::RatingDescent problem(std::size_t epoch);
  /// One pass over the grid. Returns the squared error, as or_diverged() does.
  double sweep(const kernels::RatingDescent& problem, std::size_t epoch) const;
  /// Infinity if training ends far worse than no model at all: a step can be too large for it to
  /// settle, and yet too small to overflow.
  double or_diverged(double squared_errors, std::size_t epoch) const;

  Factors& factors() { return factors_; }

 private:
  SparseView ratings_;
  FactorForm form_;
  bool is_adaptive_;
  std::size_t epochs_;
  LearningRates user_rates_;
  LearningRates item_rates_;
  RatingGrid grid_;
  Biases baseline_;
  Factors factors_;
};

/// A model's defaults under one solver.
struct DescentDefaults {
  double rank;
  double epochs;
  double step;
  double reg;
  double reg_exponent;
  double init;
};

/// Surprise's.
inline constexpr DescentDefaults textbook_descent{
    .rank = 100, .epochs = 20, .step = 0.005, .reg = 0.02, .reg_exponent = 1, .init = 0.1};

inline bool is_adaptive(const Settings& settings) { return settings.text("solver") == "adaptive"; }

/// Resolves the parameters of descent_parameters(). The plain solver takes the defaults as they
/// are. For the adaptive one they are pure numbers, which the data's scale and shape multiply.
void resolve_descent(Settings& settings, const TrainingData& data, FactorForm form,
                     const DescentDefaults& defaults);

std::vector<Parameter> descent_parameters(FactorForm form);
RidgePenalties descent_penalties(const Settings& settings, FactorForm form);
double descent_memory(const Settings& settings, const TrainingData& data);

}  // namespace sparserec
