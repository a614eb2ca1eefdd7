#include "kernels/network.hpp"

#include <cmath>

#include "base/random.hpp"
#include "kernels/instruction_sets.hpp"
#include "support/testing.hpp"

namespace sparserec::testing {
namespace {

std::vector<float> normal_values(std::size_t size, Random& random) {
  std::vector<float> values(size);
  for (float& value : values) value = static_cast<float>(3 * random.normal());
  return values;
}

}  // namespace

TEST_CASE("softmax equals a plain loop, for scores that are huge or masked") {
  kernels::for_each_instruction_set([] {
    Random random(1, "scores");
    for (const std::size_t size : {16, 48, 160}) {
      std::vector<float> x = normal_values(size, random);
      for (float& score : x) score += 200;
      x[3] = -1e30F;
      double sum = 0;
      for (const double score : x) sum += std::exp(score);
      std::vector<float> chances = x;
      CHECK(kernels::softmax(chances) == doctest::Approx(std::log(sum)));
      for (std::size_t i = 0; i < size; ++i)
        CHECK(std::abs(chances[i] - std::exp(double{x[i]}) / sum) < 1e-6);
    }
  });
}

TEST_CASE("Adam's step equals a plain loop") {
  kernels::for_each_instruction_set([] {
    Random random(1, "slopes");
    std::vector<float> values = normal_values(32, random);
    std::vector<float> means(32);
    std::vector<float> squares(32);
    Dense plain{{values.begin(), values.end()}, std::vector<double>(32), std::vector<double>(32)};
    for (int step = 0; step < 3; ++step) {
      const std::vector<float> g = normal_values(32, random);
      kernels::descend_adam({0.1F, 0.9F}, g, {values, means, squares});
      for (std::size_t i = 0; i < 32; ++i) {
        plain[1][i] = 0.9 * plain[1][i] + 0.1 * g[i];
        plain[2][i] = 0.98 * plain[2][i] + 0.02 * g[i] * g[i];
        plain[0][i] = 0.9 * plain[0][i] - 0.1 * plain[1][i] / std::sqrt(plain[2][i]);
        CHECK(values[i] == doctest::Approx(plain[0][i]).epsilon(1e-4));
      }
    }
  });
}

}  // namespace sparserec::testing
