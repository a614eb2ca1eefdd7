#include "recommend/scorers/item_panels.hpp"

#include <algorithm>

#include "base/random.hpp"
#include "kernels/instruction_sets.hpp"
#include "recommend/shortlist.hpp"
#include "support/testing.hpp"

namespace sparserec::testing {
namespace {

/// Small whole numbers, so that every sum is exact and many scores tie. Rows differ in length.
Matrix whole_numbers(std::size_t rows, std::size_t columns, Random& random) {
  Matrix matrix(rows, columns);
  for (std::size_t r = 0; r < rows; ++r) {
    const float length = random.below(10) == 0 ? 8 : 1;
    for (std::size_t c = 0; c < columns; ++c) matrix(r, c) = length * (random.below(5) - 2.0F);
  }
  return matrix;
}

std::vector<Ranked> brute_force(std::span<const float> vector, const Matrix& factors,
                                std::span<const float> biases, std::size_t count) {
  std::vector<Ranked> all;
  for (Index item = 0; item < factors.rows(); ++item) {
    float score = 3 + biases[item];
    for (std::size_t k = 0; k < factors.columns(); ++k) score += vector[k] * factors(item, k);
    all.push_back({item, score});
  }
  std::ranges::stable_sort(all, std::greater(), &Ranked::score);
  all.resize(std::min(count, all.size()));
  return all;
}

void check_lists(Index items, std::size_t rank) {
  constexpr std::size_t users = 8;
  Random random = Random(0, "panels").at(items);
  const Matrix factors = whole_numbers(items, rank, random);
  const Matrix vectors = whole_numbers(users, rank, random);
  std::vector<float> biases(items);
  for (float& bias : biases) bias = random.below(100) == 0 ? 60 : 0;
  Arrays arrays;
  ItemPanels::store(factors, biases, {}, arrays);

  std::vector<Shortlist> lists(users, Shortlist(10, {}));
  std::vector<kernels::PanelQuery> queries;
  std::vector<ScoreSink*> sinks;
  for (std::size_t user = 0; user < users; ++user) {
    queries.push_back({vectors.row(user).data(), 3});
    sinks.push_back(&lists[user]);
  }
  ItemPanels(arrays, items, rank).rank(queries, sinks);
  for (std::size_t user = 0; user < users; ++user) {
    CHECK(std::move(lists[user]).take() == brute_force(vectors.row(user), factors, biases, 10));
  }
}

}  // namespace

TEST_CASE("pruned lists equal brute force, at sizes around a panel and a tile") {
  kernels::for_each_instruction_set([] {
    for (const Index items : {1, 31, 33, 128, 129, 700}) {
      for (const std::size_t rank : {1, 5, 17}) check_lists(items, rank);
    }
  });
}

}  // namespace sparserec::testing
