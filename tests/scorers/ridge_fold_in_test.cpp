#include "recommend/scorers/ridge_fold_in.hpp"

#include "kernels/vector.hpp"
#include "support/least_squares.hpp"

namespace sparserec::testing {

TEST_CASE("a ridge fold-in equals a dense solve, and its terms add up") {
  const Factors factors{
      .mean = 3, .item_biases = {1, 0, -1, 0, 2}, .items = normal_matrix(5, 6, 1)};
  const std::vector<Index> items{0, 1, 2, 4};
  const std::vector<float> ratings{5, 1, 4, 2};
  const std::vector<float> targets{1, -2, 2, -3};
  const Query query{.rated = {items, ratings}};
  for (const bool has_bias : {false, true}) {
    RidgePenalties penalties{.vector = {1.5, 0.5}};
    if (has_bias) penalties.bias = {0.25, 1};
    const auto fold_in = ridge_fold_in(ItemFactors::of(factors), penalties);
    Matrix vector(1, 6);
    const float bias = fold_in->fold_in(query, vector.row(0));

    std::vector<double> expected = plain_ridge({factors.items, items, targets, {}, has_bias},
                                               std::vector<float>{3, 3, 3, 3, 3, 3, 1});
    CHECK(bias == doctest::Approx(has_bias ? expected[6] : 0));
    expected.resize(6);
    check_near(vector.row(0), expected);

    const auto terms = fold_in->terms(query, 3).value();
    double sum = 0;
    for (const Explanation::Term& term : terms) sum += term.contribution;
    CHECK(sum == doctest::Approx(bias + kernels::dot(vector.row(0), factors.items.row(3))));
  }
}

}  // namespace sparserec::testing
