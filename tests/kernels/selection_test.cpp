#include "kernels/selection.hpp"

#include <algorithm>
#include <functional>

#include "base/random.hpp"
#include "kernels/instruction_sets.hpp"
#include "support/testing.hpp"

namespace sparserec::testing {

TEST_CASE("selection kernels equal a sort and a plain loop at sizes around every vector width") {
  kernels::for_each_instruction_set([] {
    Random random(1, "values");
    for (std::size_t size = 1; size <= 67; ++size) {
      std::vector<float> values(size);
      for (float& value : values) value = static_cast<float>(random.below(size)) - 5;
      values[random.below(size)] = kernels::no_overlap;
      std::vector<float> sorted = values;
      std::ranges::sort(sorted, std::greater());

      std::vector<float> scratch(size + kernels::tile_rows);
      std::vector<float> selected;
      for (std::size_t k = 1; k <= size; ++k) {
        selected.push_back(kernels::kth_largest(values, k, scratch.data()));
      }
      CHECK(selected == sorted);

      const float threshold = sorted[size / 3];
      std::vector<Index> expected;
      for (Index i = 0; i < size; ++i) {
        if (values[i] >= threshold) expected.push_back(i);
      }
      std::vector<Index> positions(size + kernels::tile_rows);
      positions.resize(kernels::positions_at_least(values, threshold, positions.data()));
      CHECK(positions == expected);
    }
  });
}

}  // namespace sparserec::testing
