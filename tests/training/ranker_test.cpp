#include "recommend/training/ranker.hpp"

#include <cmath>

#include "base/random.hpp"
#include "support/testing.hpp"

namespace sparserec::testing {
namespace {

/// Users who choose one of 12 items by softmax(x₀ (1 + 0.8 φ₁) − 0.7 x₁ + 2 x₂), where x₂ marks the
/// two that are their own.
std::vector<UserChoice> logit_choices(std::size_t count) {
  Random random(1, "choices");
  std::vector<UserChoice> choices(count);
  for (UserChoice& choice : choices) {
    choice = {.traits = {1, static_cast<float>(2 * random.uniform() - 1)},
              .features = {12, 3},
              .unseen = 10};
    double best = -INFINITY;
    for (Index c = 0; c < 12; ++c) {
      const std::span<float> x = choice.features.row(c);
      x[0] = random.normal();
      x[1] = random.normal();
      x[2] = c >= choice.unseen ? 1 : 0;
      const double gumbel = -std::log(-std::log(random.uniform()));
      const double utility = x[0] * (1 + 0.8 * choice.traits[1]) - 0.7 * x[1] + 2 * x[2] + gumbel;
      if (utility > best) choice.chosen = {c};
      best = std::max(best, utility);
    }
    ++(choice.chosen[0] < choice.unseen ? choice.relevant : choice.repeats);
  }
  return choices;
}

}  // namespace

TEST_CASE("the ranker recovers the weights that users choose by") {
  const std::vector<UserChoice> choices = logit_choices(8000);
  const std::vector<Prior> vague(3, {0, 10});
  for (const bool keeps_seen : {false, true}) {
    const Matrix weights = learn_ranker(choices, vague, keeps_seen, {});
    const Dense truth{{1, 0.8}, {-0.7, 0}, {keeps_seen ? 2.0 : 0.0, 0}};
    for (std::size_t f = 0; f < 3; ++f) {
      for (std::size_t t = 0; t < 2; ++t) CHECK(std::abs(weights(f, t) - truth[f][t]) < 0.1);
    }
  }
}

TEST_CASE("the ranker keeps to its priors") {
  const std::vector<Prior> priors{{3, 0.2}, {0.5, 10, true}, {1.5, 0}};
  const Matrix unlearnt = learn_ranker({}, priors, true, {});
  for (std::size_t f = 0; f < 3; ++f) CHECK(unlearnt(f, 0) == static_cast<float>(priors[f].mean));
  CHECK(learn_ranker(logit_choices(3), priors, true, {})(0, 0) > 2.5);

  const Matrix weights = learn_ranker(logit_choices(3000), priors, true, {});
  CHECK(weights(0, 0) < 1.2);
  CHECK(weights(1, 0) == 0);
  CHECK(weights(1, 1) == 0);
  CHECK(weights(2, 0) == 1.5);
}

}  // namespace sparserec::testing
