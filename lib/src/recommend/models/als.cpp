// als: factors and biases by alternating least squares (Zhou, Wilkinson, Schreiber and Pan 2008).
//
//   predictor  r_ui = μ + b_u + b_i + p_u · q_i
//   objective  Σ (r_ui − predictor)² + λ (Σ n_u^ν |p_u|² + Σ n_i^ν |q_i|²)
//              + λ_bias (Σ b_u² + Σ b_i²), where n counts a user's or an item's ratings
//   cost       O(ratings × rank × steps + rows × rank²) an epoch

#include <cmath>
#include <utility>

#include "recommend/training/alternating.hpp"
#include "recommend/training/random_factors.hpp"

namespace sparserec::models::als {
namespace {

RidgePenalties penalties(const Settings& settings) {
  return {{settings.real("reg"), settings.real("reg_exponent")},
          Penalty{settings.real("bias_reg")}};
}

/// From short vectors the first epochs act as power iterations, and find the strongest factors.
Factors start(const Settings& settings, const TrainingData& data, const Context& context) {
  const Biases& biases = data.biases();
  const std::size_t rank = settings.integer("rank");
  const Uniform distribution{.deviation = 0.02 * std::sqrt(data.deviation() / rank)};
  const std::vector<Index>& counts = data.rated_counts().by_item;
  return {.mean = biases.mean,
          .user_biases = biases.users,
          .item_biases = biases.items,
          .items = random_factors(counts, rank, distribution, "item factors", context)};
}

class AlsTrainer final : public Trainer {
 public:
  AlsTrainer(const Settings& settings, const TrainingData& data, const Context& context)
      : Trainer(settings, data, context),
        penalties_(penalties(settings)),
        least_squares_(data.rated().matrix(), {.penalties = penalties_},
                       start(settings, data, context), settings, context) {}

  double run_epoch(std::size_t /*epoch*/) override { return least_squares_.run_epoch(); }

  double validation_loss(const TrainingData& held_out) override {
    return squared_error(held_out, context_, least_squares_.factors());
  }

  Arrays finish() override {
    Factors& factors = least_squares_.factors();
    fold_in_users(*ridge_fold_in(ItemFactors::of(factors), penalties_), data_, context_, factors);
    return store_factors(std::move(factors), context_);
  }

 private:
  RidgePenalties penalties_;
  AlternatingLeastSquares least_squares_;
};

/// A factor survives if its singular value, in the ratings over (n_u n_i)^(ν/2), exceeds λ. So λ is
/// set in proportion to the largest that pure noise would have there, and higher on thin data.
void resolve(Settings& settings, const TrainingData& data) {
  const double noise = data.noise_level(settings.real("reg_exponent"));
  settings.resolve("reg", 0.54 * (1 + 3 / data.shape().typical_count()) * noise);
}

}  // namespace

ModelDefinition definition() {
  return {.name = "als",
          .summary = "Factors and biases by alternating least squares",
          .task = Task::ratings,
          .explains = Explains::everyone,
          .scales_out = true,
          .scale_out_solver = "cg",
          .parameters = with_alternating_parameters(
              "8", {rank_parameter("32", log_range(8, 128)),
                    {.name = "reg",
                     .domain = positive_reals(1e30),
                     .default_value = "auto",
                     .search = log_range(0.3, 30),
                     .help = "penalty on a vector; auto follows the noise in the ratings"},
                    reg_exponent_parameter("0.5"),
                    {.name = "bias_reg",
                     .domain = reals(0, 1e30),
                     .default_value = "4",
                     .search = log_range(1, 30),
                     .help = "penalty on a bias, as a number of ratings"}}),
          .resolve = resolve,
          .memory = alternating_memory,
          .train = train_by_epochs<AlsTrainer>,
          .open = open_with_ridge<penalties>};
}

}  // namespace sparserec::models::als
