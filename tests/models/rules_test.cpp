// rules and bayes-net.

#include <algorithm>
#include <cmath>

#include "base/random.hpp"
#include "linalg/csr.hpp"
#include "similarity/forest.hpp"
#include "support/samples.hpp"

namespace sparserec::testing {
namespace {

Ratings baskets_of(const Dense& dense) {
  return ratings_of(to_sparse(dense), {.feedback = Feedback::implicit});
}

double having(const Dense& baskets, Index a, Index b) {
  return std::ranges::count_if(baskets, [&](const auto& row) { return row[a] > 0 && row[b] > 0; });
}

constexpr Index nodes = 10;
constexpr Index planted_parents[nodes] = {0, 0, 0, 1, 1, 2, 5, 5, 3, 8};

/// Each item mostly copies its parent, but item 4 mostly does the opposite.
Dense planted_baskets() {
  Random random(1, "planted tree");
  Dense baskets(1500, std::vector<double>(nodes));
  for (auto& row : baskets) {
    row[0] = random.uniform() < 0.5;
    for (Index item = 1; item < nodes; ++item) {
      const bool is_likely = (row[planted_parents[item]] > 0) != (item == 4);
      row[item] = random.uniform() < (is_likely ? 0.8 : 0.15);
    }
  }
  return baskets;
}

}  // namespace

TEST_CASE("rules equal counts done by brute force") {
  const Dense baskets = to_dense(random_sparse(70, 25, 0.25, 9));
  const double users =
      std::ranges::count_if(baskets, [](auto& row) { return std::ranges::max(row) > 0; });
  for (const std::string measure : {"confidence", "lift"}) {
    const FittedModel model =
        fit_model("rules:min_support=4,min_confidence=0.21,min_lift=1.1,measure=" + measure,
                  baskets_of(baskets));
    const Arrays arrays = model.arrays().folder("model");
    const SparseView rules = arrays.sparse("rules", 25, 25);
    CHECK(rules.entries() > 20);
    for (Index j = 0; j < 25; ++j) {
      for (Index i = 0; i < 25; ++i) {
        const double both = having(baskets, j, i);
        const double confidence = both / having(baskets, j, j);
        const double lift = confidence / (having(baskets, i, i) / users);
        const auto found = find_entry(rules.row(j), i);
        REQUIRE(found.has_value() == (i != j && both >= 4 && confidence >= 0.21 && lift >= 1.1));
        if (!found) continue;
        const Offset at = rules.offsets[j] + *found;
        CHECK(rules.values[at] == doctest::Approx(measure == "lift" ? lift : confidence));
        CHECK(arrays.vector<float>("rules.support")[at] == doctest::Approx(both / users));
        CHECK(arrays.vector<float>("rules.confidence")[at] == doctest::Approx(confidence));
        CHECK(arrays.vector<float>("rules.lift")[at] == doctest::Approx(lift));
      }
    }
  }
}

TEST_CASE("a forest takes the heaviest links that keep its trees small") {
  const std::vector<Link> links =
      links_of(to_sparse({{0, 5, 3, 0}, {5, 0, 4, 0}, {0, 0, 0, 1}, {0, 0, 2, 0}}));
  CHECK(links.size() == 4);
  CHECK(to_dense(symmetric_matrix(grow_forest(links, 4, 4).links, 4)) ==
        Dense{{0, 5, 0, 0}, {5, 0, 4, 0}, {0, 4, 0, 2}, {0, 0, 2, 0}});
  const std::vector<Index> roots = grow_forest(links, 4, 2).roots;
  CHECK((roots[0] == roots[1] && roots[1] != roots[2] && roots[2] == roots[3]));
}

TEST_CASE("bayes-net recovers a planted tree") {
  const FittedModel model = fit_model("bayes-net", baskets_of(planted_baskets()));
  const SparseView links = model.arrays().sparse("model/neighbors", nodes, nodes);
  CHECK(links.entries() == 2 * (nodes - 1));
  for (Index item = 1; item < nodes; ++item) {
    CHECK(find_entry(links.row(item), planted_parents[item]).has_value());
  }
}

TEST_CASE("bayes-net's beliefs equal a sum over all states") {
  const Dense baskets = planted_baskets();
  const double users =
      std::ranges::count_if(baskets, [](auto& row) { return std::ranges::max(row) > 0; });
  const auto chance = [&](Index item, bool has_parent) {
    const Index parent = planted_parents[item];
    const double own = having(baskets, item, item);
    const double above = having(baskets, parent, parent);
    const double both = having(baskets, item, parent);
    if (item == parent) return own / users;
    return has_parent ? both / above : (own - both) / (users - above);
  };
  Dense chances;
  for (Index item = 0; item < nodes; ++item)
    chances.push_back({chance(item, false), chance(item, true)});

  const std::vector<Index> history{3, 6};
  const std::vector<float> ones{1, 1};
  const FittedModel model = fit_model("bayes-net:shrinkage=0,missed=0.5", baskets_of(baskets));
  for (const Ranked& entry : list_for(model, {history, ones}, nodes)) {
    double mass[2] = {};
    for (unsigned state = 0; state < 1U << nodes; ++state) {
      const auto has = [&](Index item) { return (state >> item) & 1; };
      double p = has(3) * has(6);
      for (Index item = 0; item < nodes; ++item) {
        const double q = chances[item][has(planted_parents[item])];
        p *= has(item) == 0 ? 1 - q : item == entry.item ? q : 0.5 * q;
      }
      mass[has(entry.item)] += p;
    }
    CHECK(std::abs(entry.score - mass[1] / (mass[0] + mass[1])) < 2e-3);
  }
}

}  // namespace sparserec::testing
