#include "metrics/metric.hpp"

#include <cmath>

#include "support/testing.hpp"

namespace sparserec::testing {
namespace {

double accuracy(const char* metric, const std::vector<std::size_t>& hits, std::size_t relevant) {
  return list_accuracy(Metric::parse(metric), hits, relevant);
}

}  // namespace

TEST_CASE("hit, miss, hit, with five relevant items") {
  using doctest::Approx;
  const std::vector<std::size_t> hits{0, 2, 7};
  CHECK(accuracy("map@3", hits, 5) == Approx(1.0 / 3));
  CHECK(accuracy("capped-map@3", hits, 5) == Approx(5.0 / 9));
  CHECK(accuracy("recall@3", hits, 5) == Approx(0.4));
  CHECK(accuracy("capped-recall@3", hits, 5) == Approx(2.0 / 3));
  CHECK(accuracy("ndcg@3", hits, 5) == Approx(1.5 / (1.5 + 1 / std::log2(3))));
}

TEST_CASE("precision divides by the cut-off, and hits past it count for nothing") {
  CHECK(accuracy("precision@10", {3, 9}, 2) == 0.2);
  CHECK(accuracy("mrr@10", {3, 9}, 2) == 0.25);
  CHECK(accuracy("hit@4", {3, 9}, 2) == 1);
  CHECK(accuracy("hit@3", {3, 9}, 2) == 0);
  CHECK(accuracy("ndcg@10", {}, 2) == 0);
}

TEST_CASE("a bad metric gets its rule") {
  CHECK(Metric::parse("NDCG@010").name() == "ndcg@10");
  check_error([] { Metric::parse("ndgc@10"); }, ErrorCode::invalid_argument, {"mean ndcg"});
  check_error([] { Metric::parse("ndcg"); }, ErrorCode::invalid_argument, {"cut-off"});
  check_error([] { Metric::parse("hit@0"); }, ErrorCode::invalid_argument, {"cut-off"});
  check_error([] { Metric::parse("rmse@5"); }, ErrorCode::invalid_argument, {"no cut-off"});
}

}  // namespace sparserec::testing
