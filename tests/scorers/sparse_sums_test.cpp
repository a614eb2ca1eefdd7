#include "recommend/scorers/sparse_sums.hpp"

#include "support/testing.hpp"

namespace sparserec::testing {

TEST_CASE("a sum of sparse rows equals the dense one, whether it reaches few columns or many") {
  constexpr Index columns = 900;
  SparseMatrix table = random_sparse(40, columns, 0.02, 1);
  // Small whole numbers of both signs, so that sums come back to 0 on the way.
  for (float& value : table.values) value = value > 2 ? 1 : -1;
  const Dense cells = to_dense(table);
  for (const double density : {0.1, 0.9}) {
    const SparseMatrix histories = random_sparse(30, table.rows, density, 2);
    for (Index h = 0; h < histories.rows; ++h) {
      const SparseRow weights = histories.row(h);
      std::vector<double> expected(columns);
      for (std::size_t j = 0; j < weights.size(); ++j) {
        for (Index c = 0; c < columns; ++c)
          expected[c] += weights.values[j] * cells[weights.indices[j]][c];
      }
      SparseSums sums(columns);
      const SparseRow product = sums.product(weights, table);
      std::vector<double> found(columns);
      for (std::size_t i = 0; i < product.size(); ++i)
        found[product.indices[i]] += product.values[i];
      CHECK(found == expected);
      CHECK(std::ranges::count(product.values, 0) == 0);
    }
  }
}

}  // namespace sparserec::testing
