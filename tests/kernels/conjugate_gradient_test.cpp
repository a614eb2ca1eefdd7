#include "kernels/conjugate_gradient.hpp"

#include "kernels/instruction_sets.hpp"
#include "support/least_squares.hpp"

namespace sparserec::testing {
namespace {

/// One step from zero goes along z = M⁻¹ b, by bᵀz / zᵀA z. Here M is a multiple of I.
std::vector<double> plain_first_step(const kernels::Observations& seen, double ridge) {
  const auto feature = [&](std::size_t j, std::size_t c) {
    return c < seen.vectors.columns ? seen.vectors(seen.rows[j], c) : 1.0;
  };
  std::vector<double> b(seen.unknowns());
  double size = 0;
  for (std::size_t c = 0; c < b.size(); ++c) {
    for (std::size_t j = 0; j < seen.rows.size(); ++j) b[c] += seen.targets[j] * feature(j, c);
    size += b[c] * b[c];
  }
  double curvature = ridge * size;
  for (std::size_t j = 0; j < seen.rows.size(); ++j) {
    double product = 0;
    for (std::size_t c = 0; c < b.size(); ++c) product += feature(j, c) * b[c];
    curvature += (seen.weights.empty() ? 1 : seen.weights[j]) * product * product;
  }
  for (double& value : b) value *= size / curvature;
  return b;
}

}  // namespace

TEST_CASE("conjugate gradients take the plain first step, and end at the dense solve") {
  for (const std::size_t rank : {1, 3, 4, 7, 8, 15, 16, 17, 32, 49, 64, 128}) {
    for (const std::size_t count : {1, 8, 21}) {
      CAPTURE(rank);
      CAPTURE(count);
      const RandomObservations sample(count, rank);
      for (const bool has_intercept : {false, true}) {
        const kernels::Observations seen = sample.view(count % 2 == rank % 2, has_intercept);
        const std::vector<float> ridge(padded(seen.unknowns()), 5);
        const std::vector<double> first_step = plain_first_step(seen, 5);
        const std::vector<double> solution = plain_ridge(seen, ridge);
        kernels::ConjugateGradient solver(seen.unknowns());
        kernels::for_each_instruction_set([&] {
          std::vector<float> x(ridge.size());
          CHECK(!solver.improve({seen, ridge, ridge}, {.steps = 1}, x));
          check_near(x, first_step);
          solver.improve({seen, ridge, ridge}, {100, 1e-5F}, x);
          check_near(x, solution);
        });
      }
    }
  }
}

}  // namespace sparserec::testing
