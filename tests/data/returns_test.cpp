#include <map>

#include "base/random.hpp"
#include "sparserec/split.hpp"
#include "support/testing.hpp"

namespace sparserec {
namespace {

using Sale = Triple<std::int64_t>;
using Sums = std::map<std::pair<std::string, std::string>, float>;

std::vector<Sale> random_sales(std::uint64_t seed) {
  Random random(seed, "test");
  std::vector<Sale> sales(300);
  for (Sale& sale : sales) {
    const float count = 1.0F + random.below(3);
    sale = {static_cast<std::int64_t>(random.below(12)), static_cast<std::int64_t>(random.below(9)),
            random.below(3) == 0 ? -count : count, static_cast<Time>(1000 + random.below(100))};
  }
  return sales;
}

Sums positive_sums(const std::vector<Sale>& sales, FunctionRef<bool(const Sale&)> counts) {
  Sums sums;
  for (const Sale& sale : sales) {
    if (counts(sale)) sums[{std::to_string(sale.user), std::to_string(sale.item)}] += sale.value;
  }
  std::erase_if(sums, [](const auto& each) { return each.second <= 0; });
  return sums;
}

/// Of the events, which must add up to the matrix.
Sums sums_of(const Ratings& ratings) {
  Sums sums;
  for (Index user = 0; user < ratings.users().size(); ++user) {
    const auto pair = [&](Index item) {
      return std::pair(std::string(ratings.users()[user]), std::string(ratings.items()[item]));
    };
    const EventRow events = ratings.events().row(user);
    for (std::size_t i = 0; i < events.size(); ++i) {
      REQUIRE(events.values[i] > 0);
      sums[pair(events.items[i])] += events.values[i];
    }
    const SparseRow row = ratings.matrix().row(user);
    for (std::size_t i = 0; i < row.size(); ++i)
      REQUIRE(sums[pair(row.indices[i])] == row.values[i]);
  }
  REQUIRE(sums.size() == ratings.size());
  return sums;
}

TEST_CASE("returns are netted in the whole, and within each part of a cut in time") {
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    const std::vector<Sale> sales = random_sales(seed);
    const Ratings net = Ratings::from_triples(sales, {.returns = Returns::net});
    CHECK(sums_of(net) == positive_sums(sales, [](const Sale&) { return true; }));
    CHECK(sums_of(Ratings::from_triples(sales, {.returns = Returns::drop})) ==
          positive_sums(sales, [](const Sale& sale) { return sale.value > 0; }));

    const Fold fold = split(net, "time:from=1070").fold(0);
    CHECK(sums_of(fold.train) ==
          positive_sums(sales, [](const Sale& s) { return s.time < 1070U; }));
    CHECK(sums_of(fold.whole_test()) ==
          positive_sums(sales, [](const Sale& s) { return s.time >= 1070U; }));
    CHECK(sums_of(split(fold.train, "time:from=1040").fold(0).train) ==
          positive_sums(sales, [](const Sale& s) { return s.time < 1040U; }));
  }
}

TEST_CASE("a return cancels the latest purchase, and is not a user's last event") {
  const std::vector<Sale> sales{{1, 1, 1, 10},     {1, 2, 0.3F, 11}, {1, 2, -0.1F, 12},
                                {1, 2, -0.2F, 13}, {1, 1, 1, 20},    {1, 3, 1, 30},
                                {1, 1, -1, 40}};
  const Ratings net = Ratings::from_triples(sales, {.returns = Returns::net});
  CHECK(std::ranges::equal(net.times(), std::vector<Time>{10, 30}));
  const Fold fold = split(net, "last").fold(0);
  CHECK(sums_of(fold.train) == Sums{{{"1", "1"}, 2}});
  CHECK(sums_of(fold.test) == Sums{{{"1", "3"}, 1}});
}

}  // namespace
}  // namespace sparserec
