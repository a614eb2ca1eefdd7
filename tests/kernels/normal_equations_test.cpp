#include "kernels/normal_equations.hpp"

#include "kernels/instruction_sets.hpp"
#include "kernels/vector.hpp"
#include "support/least_squares.hpp"

namespace sparserec::testing {

TEST_CASE("normal equations equal a dense solve at sizes around every vector width") {
  for (const std::size_t rank : {1, 3, 4, 7, 8, 15, 16, 17, 32, 49, 64}) {
    for (const std::size_t count : {0, 5, 66}) {
      CAPTURE(rank);
      CAPTURE(count);
      const RandomObservations sample(count, rank);
      for (const bool has_intercept : {false, true}) {
        const kernels::Observations seen = sample.view(count % 2 == rank % 2, has_intercept);
        const std::vector<float> ridge(seen.unknowns(), 2);
        const std::vector<double> expected = plain_ridge(seen, ridge);
        kernels::NormalEquations equations(seen.unknowns());
        kernels::for_each_instruction_set([&] {
          equations.clear();
          equations.add(seen);
          equations.add_ridge(ridge);
          equations.factorize();
          equations.solve(equations.right_side());
          check_near(equations.right_side(), expected);
        });
      }
    }
  }
}

TEST_CASE("no penalty is too small, but an indefinite matrix is refused") {
  const RandomObservations sample(3, 40);
  kernels::NormalEquations equations(40);
  equations.add(sample.view(false, false));
  equations.add_ridge(std::vector<float>(40, 0));
  equations.factorize();
  equations.solve(equations.right_side());
  for (std::size_t j = 0; j < 3; ++j) {
    CHECK(kernels::dot(equations.right_side(), sample.vectors.row(sample.rows[j])) ==
          doctest::Approx(sample.targets[j]).epsilon(1e-3));
  }

  equations.clear();
  check_error([&] { equations.factorize(); }, ErrorCode::numerical, {"regularisation"});
}

}  // namespace sparserec::testing
