#include "kernels/scores.hpp"

#include <algorithm>

#include "base/matrix.hpp"
#include "base/random.hpp"
#include "kernels/instruction_sets.hpp"
#include "support/testing.hpp"

namespace sparserec::testing {

TEST_CASE("the kernels on scores equal plain loops, which pass over what has no score") {
  kernels::for_each_instruction_set([] {
    Random random(1, "scores");
    for (std::size_t size = 1; size <= 67; ++size) {
      Matrix rows(2, size);
      const std::span<float> scores = rows.row(0).first(size);
      kernels::ScoreRange expected;
      for (float& score : scores) {
        score = random.below(4) == 0 ? NAN : static_cast<float>(random.below(32)) / 8 - 1;
        if (std::isnan(score)) continue;
        expected = {expected.count + 1, expected.sum + score, std::min(expected.low, score),
                    std::max(expected.high, score)};
      }
      const kernels::ScoreRange range = kernels::range_of(scores);
      CHECK(range.count == expected.count);
      CHECK(range.sum == expected.sum);
      CHECK(range.low == expected.low);
      CHECK(range.high == expected.high);

      std::ranges::fill(rows.row(1), 7);
      kernels::add_curves({1, 2, 3}, rows.row(0), -0.5F, rows.row(1));
      for (std::size_t i = 0; i < size; ++i) {
        const double z = std::isnan(scores[i]) ? -0.5 : scores[i];
        const double above = std::max(z, 0.0);
        CHECK(rows(1, i) ==
              doctest::Approx(7 + z + 2 * above / (above + 0.05) + 3 * above / (above + 1)));
      }
    }
  });
}

}  // namespace sparserec::testing
