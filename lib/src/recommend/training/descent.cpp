#include "recommend/training/descent.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "linalg/csr.hpp"
#include "recommend/sizes.hpp"
#include "recommend/training/random_factors.hpp"

namespace sparserec {
namespace {

/// An adaptive step is step / √(1 + n / this).
constexpr double ratings_at_full_step = 50;
/// In deviations of the ratings. With it, a stray value cannot throw a vector far off.
constexpr double adaptive_error_limit = 6;

/// The mean of the shifted ratings, which an unbiased model's products have to reach.
double level(const Settings& settings, double mean) {
  return std::max(0.0, mean + settings.real("shift"));
}

/// An unbiased adaptive model starts by predicting the mean.
Uniform initial_distribution(const Settings& settings, FactorForm form, double mean) {
  Uniform distribution{0, settings.real("init")};
  if (form != FactorForm::biased && is_adaptive(settings)) {
    distribution.mean = std::sqrt(level(settings, mean) / settings.real("rank"));
  }
  if (form == FactorForm::non_negative) {
    distribution.deviation =
        std::min(distribution.deviation, distribution.mean / std::numbers::sqrt3);
  }
  return distribution;
}

}  // namespace

LearningRates::LearningRates(std::vector<Index> counts, const Settings& settings, FactorForm form)
    : counts_(std::move(counts)), rates_(counts_.size()) {
  const RidgePenalties penalties = descent_penalties(settings, form);
  const double step = settings.real("step");
  const double bias_step = penalties.bias ? settings.real("bias_step") : 0;
  const double slowing = is_adaptive(settings) ? 1 / ratings_at_full_step : 0;
  first_rates_.resize(std::ranges::max(counts_) + std::size_t{1});
  for (std::size_t n = 1; n < first_rates_.size(); ++n) {
    const auto count = static_cast<double>(n);
    const double share = 1 / std::sqrt(1 + count * slowing);
    first_rates_[n] = {share * step, penalties.vector.at(count) / count, share * bias_step,
                       penalties.bias.value_or(Penalty{}).at(count) / count};
  }
}

// The penalty's part of a step is implicit, so no penalty is too large for it.
std::span<const kernels::LearningRate> LearningRates::at(double share, const Context& context) {
  parallel_each(context, counts_.size(), 8192, [&](std::size_t row) {
    const FirstRates& first = first_rates_[counts_[row]];
    const double keep = 1 / (1 + share * first.step * first.penalty);
    const double bias_keep = 1 / (1 + share * first.bias_step * first.bias_penalty);
    rates_[row] = {static_cast<float>(share * first.step * keep), static_cast<float>(keep),
                   static_cast<float>(share * first.bias_step * bias_keep),
                   static_cast<float>(bias_keep)};
  });
  return rates_;
}

Descent::Descent(const Settings& settings, const TrainingData& data, const Context& context,
                 FactorForm form)
    : Trainer(settings, data, context),
      ratings_(data.rated().matrix()),
      form_(form),
      is_adaptive_(is_adaptive(settings)),
      epochs_(settings.integer("epochs")),
      user_rates_(row_sizes(ratings_), settings, form),
      item_rates_(data.rated_counts().by_item, settings, form),
      grid_(ratings_, item_rates_.counts(), context),
      baseline_(fit_biases(ratings_, {.sweeps = 2}, context)) {
  const bool starts_from_baseline = is_adaptive_ && form == FactorForm::biased;
  const Uniform distribution = initial_distribution(settings, form, baseline_.mean);
  const std::size_t rank = settings.integer("rank");
  factors_ = {form == FactorForm::biased ? baseline_.mean : -settings.real("shift"),
              starts_from_baseline ? baseline_.users : std::vector<float>(ratings_.rows),
              starts_from_baseline ? baseline_.items : std::vector<float>(ratings_.columns),
              random_factors(user_rates_.counts(), rank, distribution, "user factors", context),
              random_factors(item_rates_.counts(), rank, distribution, "item factors", context)};
}

kernels::RatingDescent Descent::problem(std::size_t epoch) {
  const double share = is_adaptive_ ? 1 - static_cast<double>(epoch) / epochs_ : 1;
  return {.ratings = ratings_,
          .mean = static_cast<float>(factors_.mean),
          .users = {factors_.users, factors_.user_biases, user_rates_.at(share, context_)},
          .items = {factors_.items, factors_.item_biases, item_rates_.at(share, context_)},
          .error_limit = static_cast<float>(is_adaptive_ ? adaptive_error_limit * data_.deviation()
                                                         : unbounded),
          .non_negative = form_ == FactorForm::non_negative};
}

double Descent::sweep(const kernels::RatingDescent& problem, std::size_t epoch) const {
  const auto descend = [&](std::span<const kernels::Run> runs) {
    return kernels::descend(problem, runs);
  };
  return or_diverged(grid_.sweep(Random(context_.seed, "diagonals").at(epoch), context_, descend),
                     epoch);
}

double Descent::or_diverged(double squared_errors, std::size_t epoch) const {
  const double untrained = std::hypot(data_.deviation(), baseline_.mean - factors_.mean);
  const double error = std::sqrt(squared_errors / ratings_.entries());
  return epoch + 1 == epochs_ && error > 2 * untrained ? unbounded : squared_errors;
}

double Descent::validation_loss(const TrainingData& held_out) {
  return squared_error(held_out, context_, factors_);
}

Arrays Descent::finish() {
  if (form_ != FactorForm::biased) factors_.user_biases = factors_.item_biases = {};
  Arrays arrays = store_factors(std::move(factors_), context_);
  Baseline::store(baseline_, arrays);
  return arrays;
}

void resolve_descent(Settings& settings, const TrainingData& data, FactorForm form,
                     const DescentDefaults& defaults) {
  settings.resolve("rank", defaults.rank);
  settings.resolve("epochs", defaults.epochs);
  settings.resolve("reg_exponent", defaults.reg_exponent);
  if (is_adaptive(settings)) {
    const double deviation = data.deviation();
    // The penalties remove singular values below √(λ(n_user) λ(n_item)): about half of the noise's.
    settings.resolve("reg", defaults.reg * data.noise_level(settings.real("reg_exponent")) / 2);
    settings.resolve("init", defaults.init * std::sqrt(deviation));
    // A step must be small against 1 / |q|², and |q|² is about as large as the products.
    const double products =
        form == FactorForm::biased
            ? 0
            : level(settings, mean_rating(data.rated().matrix(), data.context()));
    settings.resolve("step", defaults.step / std::max(deviation, products));
  } else {
    settings.resolve("reg", defaults.reg);
    settings.resolve("init", defaults.init);
    settings.resolve("step", defaults.step);
  }
  if (form != FactorForm::biased) return;
  settings.resolve("bias_reg", is_adaptive(settings) ? 5 : settings.real("reg"));
  settings.resolve("bias_step", is_adaptive(settings) ? 0.04 : settings.real("step"));
}

std::vector<Parameter> descent_parameters(FactorForm form) {
  const bool is_nmf = form == FactorForm::non_negative;
  std::vector<Parameter> parameters{
      {.name = "solver",
       .domain = one_of({"adaptive", is_nmf ? "multiplicative" : "plain"}),
       .default_value = "adaptive",
       .help = is_nmf
                   ? "projected SGD with falling steps, or the textbook's multiplicative updates"
                   : "SGD with falling steps that suit each row, or the textbook's constant one"},
      rank_parameter("auto", log_range(8, 128)),
      {.name = "reg",
       .domain = reals(0, 1e30),
       .default_value = "auto",
       .search = log_range(0.1, 20),
       .help = "penalty on a vector; auto follows the ratings' deviation and their number"},
      reg_exponent_parameter("auto"),
      {.name = "step",
       .domain = positive_reals(1e30),
       .default_value = "auto",
       .help = "first learning rate of the vectors"},
      {.name = "init",
       .domain = positive_reals(1e15),
       .default_value = "auto",
       .help = "standard deviation of the starting factors"}};
  if (form == FactorForm::biased) {
    parameters.push_back(
        {.name = "bias_reg",
         .domain = reals(0, 1e30),
         .default_value = "auto",
         .search = log_range(1, 30),
         .help = "penalty on a bias: in all if adaptive, at each rating if plain"});
    parameters.push_back({.name = "bias_step",
                          .domain = reals(0, 1),
                          .default_value = "auto",
                          .help = "first learning rate of the biases"});
  } else {
    parameters.push_back({.name = "shift",
                          .domain = reals(-1e30, 1e30),
                          .default_value = "auto",
                          .help = "added to the ratings before they are factorised"});
  }
  return with_epoch_parameters("auto", std::move(parameters));
}

RidgePenalties descent_penalties(const Settings& settings, FactorForm form) {
  RidgePenalties penalties{{settings.real("reg"), settings.real("reg_exponent")}};
  if (form == FactorForm::biased) {
    penalties.bias = {settings.real("bias_reg"), is_adaptive(settings) ? 0.0 : 1.0};
  }
  return penalties;
}

double descent_memory(const Settings& settings, const TrainingData& data) {
  const Sizes n(data);
  const double runs = std::min(n.entries, n.users * Grid::max_side);
  // Each row has a count, a learning rate and a baseline's bias.
  return n.factors(settings.real("rank")) + 24 * (n.users + n.items) + runs * sizeof(kernels::Run);
}

}  // namespace sparserec
