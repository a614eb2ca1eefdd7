#include "kernels/sparse_row.hpp"

#include <algorithm>

#include "kernels/instruction_sets.hpp"
#include "support/testing.hpp"

namespace sparserec::testing {

TEST_CASE("kernels on picked rows equal plain loops at widths around a cache line") {
  const std::vector<Index> rows{0, 2, 5};
  const std::vector<float> values{2, -1, 3};
  kernels::for_each_instruction_set([&] {
    for (const std::size_t width : {1, 15, 16, 17, 48}) {
      // Small whole numbers, so that every order of summation is exact.
      Matrix m(6, width);
      std::vector<float> x(padded(width));
      for (std::size_t c = 0; c < width; ++c) {
        x[c] = static_cast<float>(c % 5) - 1;
        for (std::size_t r = 0; r < m.rows(); ++r) m(r, c) = static_cast<float>((r + 3 * c) % 7);
      }
      std::vector<float> expected_values = values;
      Matrix expected = m;
      for (std::size_t j = 0; j < rows.size(); ++j) {
        for (std::size_t c = 0; c < width; ++c) {
          expected_values[j] -= x[c] * m(rows[j], c);
          expected(rows[j], c) -= values[j] * x[c];
        }
      }

      std::vector<float> lowered = values;
      kernels::subtract_dots(x, m, rows, lowered);
      CHECK(lowered == expected_values);
      kernels::subtract_outer({rows, values}, x, m);
      for (std::size_t r = 0; r < m.rows(); ++r)
        CHECK(std::ranges::equal(m.row(r), expected.row(r)));
    }
  });
}

}  // namespace sparserec::testing
