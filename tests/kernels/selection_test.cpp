#include "kernels/selection.hpp"

#include <algorithm>
#include <cmath>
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

      positions.resize(size);
      std::vector<float> kept = values;
      positions.resize(kernels::keep_at_least({kept}, threshold, kept.data(), positions.data()));
      CHECK(positions == expected);
      for (std::size_t i = 0; i < expected.size(); ++i) CHECK(kept[i] == values[expected[i]]);
    }
  });
}

TEST_CASE("among many values in any order, with NaNs, the k-th and its bound hold") {
  Random random(3, "many");
  std::vector<float> sorted(9000);
  for (float& value : sorted) value = static_cast<float>(random.below(5000));
  sorted[0] = INFINITY;
  std::vector<float> shuffled = sorted;
  std::ranges::sort(sorted, std::greater());
  for (std::size_t i = 0; i < 3000; ++i) shuffled.push_back(NAN);
  random.shuffle(std::span(shuffled));
  std::vector<float> scratch(shuffled.size() + kernels::tile_rows);
  kernels::for_each_instruction_set([&] {
    for (const std::size_t k : {1, 10, 100, 4000, 9000}) {
      for (const std::vector<float>* values : {&sorted, &shuffled}) {
        CHECK(kernels::kth_largest(*values, k, scratch.data()) == sorted[k - 1]);
        CHECK(kernels::bound_on_kth(*values, k, scratch.data()) <= sorted[k - 1]);
      }
    }
    CHECK(kernels::bound_on_kth(sorted, 100, scratch.data()) >= sorted[200]);
    CHECK(kernels::kth_largest(shuffled, 9001, scratch.data()) == kernels::no_overlap);
  });
}

TEST_CASE("take_nonzero moves what a plain loop finds, and leaves zeros") {
  kernels::for_each_instruction_set([] {
    Random random(2, "sums");
    for (std::size_t size = 1; size <= 67; ++size) {
      std::vector<float> sums(size);
      std::vector<Index> expected_positions;
      std::vector<float> expected_values;
      for (Index i = 0; i < size; ++i) {
        sums[i] = static_cast<float>(random.below(3)) - 1;
        if (sums[i] == 0) continue;
        expected_positions.push_back(i);
        expected_values.push_back(sums[i]);
      }
      std::vector<Index> positions(size + kernels::tile_rows);
      std::vector<float> values(positions.size());
      positions.resize(kernels::take_nonzero(sums, positions.data(), values.data()));
      values.resize(positions.size());
      CHECK(positions == expected_positions);
      CHECK(values == expected_values);
      CHECK(sums == std::vector<float>(size));
    }
  });
}

}  // namespace sparserec::testing
