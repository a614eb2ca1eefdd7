#include "kernels/vector.hpp"

#include <algorithm>
#include <numeric>

#include "kernels/instruction_sets.hpp"
#include "support/testing.hpp"

namespace sparserec::testing {

TEST_CASE("vector kernels equal plain loops at sizes around every vector width") {
  kernels::for_each_instruction_set([] {
    for (std::size_t size = 0; size <= 67; ++size) {
      // Small whole numbers, so that every order of summation is exact.
      std::vector<float> x(size);
      std::vector<float> y(size);
      std::iota(x.begin(), x.end(), -3.0F);
      std::iota(y.rbegin(), y.rend(), 1.0F);
      CHECK(kernels::dot(x, y) == std::inner_product(x.begin(), x.end(), y.begin(), 0.0F));

      for (const float threshold : {-9.0F, 14.0F, 30.5F, 99.0F}) {
        const std::size_t first = std::ranges::lower_bound(x, threshold) - x.begin();
        CHECK(kernels::find_at_least(x, threshold) == first);
      }

      std::vector<float> expected = y;
      for (std::size_t i = 0; i < size; ++i) expected[i] += 2 * x[i];
      kernels::add_scaled(2, x, y);
      CHECK(y == expected);
    }
  });
}

}  // namespace sparserec::testing
