#include "sparserec/ratings.hpp"

#include <map>

#include "base/random.hpp"
#include "data/reindex.hpp"
#include "sparserec/summary.hpp"
#include "support/samples.hpp"
#include "support/testing.hpp"

namespace sparserec {
namespace {

using testing::check_error;
using TextTriples = std::vector<Triple<std::string>>;

/// `count` ratings of each value, all by different users.
Ratings with_values(const std::map<float, int>& counts, const ValueOptions& options = {}) {
  std::vector<Triple<std::int64_t>> triples;
  for (const auto& [value, count] : counts) {
    for (int i = 0; i < count; ++i) triples.push_back({std::ssize(triples), 0, value});
  }
  return Ratings::from_triples(triples, options);
}

std::map<float, int> each_of(int first, int last, int count) {
  std::map<float, int> counts;
  for (int value = first; value <= last; ++value) counts[value] = count;
  return counts;
}

bool has_doubt(const Ratings& ratings, std::string_view word) {
  const std::vector<Message>& doubts = ratings.provenance().doubts;
  return doubts.size() == 1 && doubts.front().find(word) != std::string::npos;
}

TEST_CASE("triples in any order give the matrix that a map gives") {
  // Ids of every length about the longest that is its own key, and rows short and long.
  Random random(1, "test");
  const auto id = [&](std::uint64_t count) {
    const std::uint64_t number = random.below(1 + random.below(count));
    return std::string(number % 9, '0') + std::to_string(number);
  };
  TextTriples triples;
  std::map<std::pair<std::string, std::string>, Triple<std::string>> latest;
  std::map<std::pair<std::string, std::string>, float> sums;
  for (int i = 0; i < 4000; ++i) {
    const auto& triple = triples.emplace_back(Triple<std::string>{
        id(60), id(900), static_cast<float>(random.below(5)), static_cast<Time>(random.below(3))});
    auto& kept = latest[{triple.user, triple.item}];
    if (triple.time >= kept.time) kept = triple;
    sums[{triple.user, triple.item}] += triple.value;
  }
  for (const int threads : {1, 3}) {
    const Ratings rated = Ratings::from_triples(triples, {}, {.threads = threads});
    const Ratings counted =
        Ratings::from_triples(triples, {Feedback::implicit}, {.threads = threads});
    REQUIRE(rated.size() == latest.size());
    CHECK(rated.provenance().duplicates == triples.size() - latest.size());
    const SparseView matrix = rated.matrix();
    for (Index user = 0; user < matrix.rows; ++user) {
      for (Offset at = matrix.offsets[user]; at < matrix.offsets[user + 1]; ++at) {
        const std::pair<std::string, std::string> pair(rated.users()[user],
                                                       rated.items()[matrix.indices[at]]);
        CHECK(matrix.values[at] == latest.at(pair).value);
        CHECK(rated.times()[at] == *latest.at(pair).time);
        CHECK(counted.matrix().values[at] == sums.at(pair));
      }
    }
  }
}

TEST_CASE("liked is the top third of the scale") {
  CHECK(with_values(each_of(1, 5, 1)).interpretation().liked == 4);
  CHECK(with_values(each_of(1, 10, 1)).interpretation().liked == 7);
  CHECK(with_values({{0.5, 1}, {5, 1}}).interpretation().liked == 3.5);
  CHECK(with_values({{-10, 1}, {0.1F, 1}, {10, 1}}).interpretation().liked == 3.33F);
  CHECK(with_values({{2, 1}, {3, 1}}, {.scale = Scale{1, 10}}).interpretation().liked == 7);
  CHECK(with_values(each_of(1, 5, 1), {.liked = 2}).interpretation().liked == 2);
}

TEST_CASE("a stray value is reported, and moves neither the scale nor what is liked") {
  for (const float stray : {11.0F, 55.0F, -1.0F}) {
    std::map<float, int> counts = each_of(1, 10, 8);
    counts[stray] = 1;
    const Ratings ratings = with_values(counts);
    CHECK(ratings.size() == 81);
    CHECK(ratings.interpretation().scale.min == 1);
    CHECK(ratings.interpretation().scale.max == 10);
    CHECK(ratings.interpretation().liked == 7);
    CHECK(ratings.provenance().notes.size() == 1);
  }
  CHECK(with_values({{1, 1}, {2, 20}, {3, 30}, {4, 40}, {5, 20}}).interpretation().scale.min == 1);
}

TEST_CASE("ambiguous values raise a doubt that names its remedy") {
  std::map<float, int> counts = each_of(1, 10, 3);
  counts[0] = 40;
  CHECK(has_doubt(with_values(counts), "zero"));
  CHECK(with_values(counts, {.zero = ZeroMeans::rating}).provenance().doubts.empty());
  const Ratings seen = with_values(counts, {.zero = ZeroMeans::unrated});
  CHECK(seen.size() == 70);
  CHECK(seen.rated().size() == 30);
  CHECK(seen.interpretation().scale.min == 1);

  const std::map<float, int> plays{{1, 200}, {2, 90}, {5, 30}, {40, 4}, {70, 1}, {100, 1}};
  CHECK(has_doubt(with_values(plays), "feedback=implicit"));
  CHECK(with_values(plays, {Feedback::implicit}).provenance().doubts.empty());
  CHECK(has_doubt(with_values({{1, 5}, {5, 5}, {99, 20}}), "missing=99"));
  CHECK(has_doubt(with_values({{-1, 1}, {3, 1}}, {Feedback::implicit}), "feedback=explicit"));
}

TEST_CASE("small or plain data raises no doubt") {
  CHECK(with_values({{5, 1}, {0, 1}, {3, 1}}).provenance().doubts.empty());
  CHECK(with_values({{3, 500}}).provenance().doubts.empty());
  CHECK(with_values({{1, 20}, {2, 20}, {5, 1}}).provenance().doubts.empty());
  CHECK(with_values({{0, 400}, {1, 100}}).provenance().doubts.empty());
}

TEST_CASE("ratings from memory are checked") {
  check_error([] { Ratings::from_triples(TextTriples{{"a", "x", unrated}}); }, ErrorCode::bad_data,
              {"triple 0"});
  check_error([] { Ratings::from_triples(TextTriples{{"a", "x", 2, 7}, {"a", "y", 2}}); },
              ErrorCode::bad_data, {"time"});
  check_error([] { Ratings::from_csr({1, 2, {0, 2}, {1, 0}, {1, 1}}); }, ErrorCode::bad_data);
  check_error([] { with_values({{2, 1}}, {.scale = Scale{5, 1}}); }, ErrorCode::invalid_argument);
  CHECK_FALSE(Ratings::from_triples(TextTriples{{"a", "x"}}).interpretation().is_explicit());
}

TEST_CASE("selecting and widening keep each entry with its ids and its time") {
  const Ratings ratings =
      Ratings::from_triples(TextTriples{{"b", "x", 1, 10}, {"b", "z", 2, 20}, {"d", "z", 3, 30}});
  const Ratings some = ratings.select(std::vector<std::uint8_t>{0, 1, 1});
  CHECK(testing::to_dense(some.matrix()) == testing::Dense{{0, 2}, {0, 3}});
  CHECK(some.times().front() == 20);

  const Ratings other = Ratings::from_triples(TextTriples{{"a", "y"}, {"d", "z"}});
  const Ratings wide = testing::widen(ratings, unite(ratings.users(), other.users()),
                                      unite(ratings.items(), other.items()));
  CHECK(testing::to_dense(wide.matrix()) == testing::Dense{{0, 0, 0}, {1, 0, 2}, {0, 0, 3}});
}

TEST_CASE("a summary counts what is there") {
  const Summary summary = summarize(Ratings::from_triples(
      TextTriples{{"a", "Dune", 5}, {"a", "dune", 0}, {"a", "Up", 2}, {"b", "Up", 5}},
      {.zero = ZeroMeans::unrated}));
  CHECK(summary.mean == 4);
  CHECK(summary.unrated == 1);
  CHECK(summary.liked == 2);
  CHECK(summary.density == doctest::Approx(4.0 / 6));
  REQUIRE(summary.histogram.size() == 2);
  CHECK(summary.histogram.back().count == 2);
  CHECK(summary.users.most == 3);
  CHECK(summary.items.with_one == 2);
  CHECK(summary.lookalike_ids->second == "dune");
}

}  // namespace
}  // namespace sparserec
