#include "sparserec/split.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "data/permutation.hpp"
#include "linalg/csr.hpp"
#include "sparserec/generate.hpp"
#include "support/testing.hpp"

namespace sparserec {
namespace {

using testing::check_error;
using Row = Triple<std::int64_t>;
using Entry = std::tuple<std::string, std::string, float, Time>;
using Entries = std::multiset<Entry>;

const std::vector<std::string> specs{"holdout", "kfold:folds=3", "last:n=2",
                                     "time",    "users",         "items"};

Entries entries(const Ratings& ratings) {
  Entries all;
  const SparseView matrix = ratings.matrix();
  for_each_entry(matrix, {.threads = 1}, [&](Index user, Offset at) {
    all.emplace(ratings.users()[user], ratings.items()[matrix.indices[at]], matrix.values[at],
                ratings.times().empty() ? 0 : ratings.times()[at]);
  });
  return all;
}

Fold first_fold(const Ratings& ratings, std::string_view spec, const Context& context = {}) {
  return split(ratings, spec, context).fold(0, context);
}

/// Every user rates every item, at `time_of(user, item)`.
std::vector<Row> grid(int users, int items, FunctionRef<Time(int, int)> time_of) {
  std::vector<Row> rows;
  for (int user = 0; user < users; ++user) {
    for (int item = 0; item < items; ++item) {
      rows.push_back({user, item, 1.0F + (user + item) % 5, time_of(user, item)});
    }
  }
  return rows;
}

std::span<const Time> times_of(const Ratings& ratings, Index user) {
  return ratings.times().subspan(ratings.matrix().offsets[user], ratings.matrix().row_size(user));
}

TEST_CASE("a split frees the only copy of the ratings, and leaves a shared one whole") {
  const auto make = [] {
    return Ratings::from_triples(
        grid(20, 9, [](int user, int item) { return 1000 + user * item; }));
  };
  for (const char* spec : {"holdout", "time", "users"}) {
    const Ratings shared = make();
    const Fold of_shared = first_fold(shared, spec);
    const Fold of_only = split(make(), spec).fold(0);
    CHECK(entries(shared) == entries(make()));
    CHECK_FALSE(of_shared.source.expired());
    CHECK(of_only.source.expired());
    CHECK(entries(of_only.train) == entries(of_shared.train));
    CHECK(entries(of_only.test) == entries(of_shared.test));
  }
}

TEST_CASE("a permutation visits every place, and shuffles evenly") {
  for (const std::uint64_t size : {1, 2, 255, 256, 257, 1000}) {
    const Permutation shuffle(size, Random(size, "test"));
    std::set<std::uint64_t> places;
    for (std::uint64_t i = 0; i < size; ++i) places.insert(shuffle(i));
    CHECK(places.size() == size);
    CHECK(*places.rbegin() == size - 1);
  }
  std::map<std::uint64_t, int> orders;
  for (std::uint64_t seed = 0; seed < 1200; ++seed) {
    const Permutation shuffle(3, Random(seed, "test"));
    ++orders[3 * shuffle(0) + shuffle(1)];
  }
  CHECK(orders.size() == 6);
  for (const auto& order : orders) CHECK(std::abs(order.second - 200) < 52);  // Four deviations.
}

TEST_CASE("the parts of every split are disjoint and rebuild the input") {
  for (std::uint64_t seed = 0; seed < 2; ++seed) {
    const Ratings ratings = generate_ratings({700, 40}, {.seed = seed});
    for (const std::string& spec : specs) {
      CAPTURE(spec);
      const Split folds = split(ratings, spec, {.seed = seed});
      for (std::size_t number = 0; number < folds.size(); ++number) {
        const Fold fold = folds.fold(number);
        Entries rebuilt = entries(fold.train);
        rebuilt.merge(entries(fold.test));
        CHECK(fold.histories.has_value() == (spec == "users"));
        if (fold.histories) rebuilt.merge(entries(*fold.histories));
        CHECK(rebuilt == entries(ratings));
      }
      const Fold again = first_fold(ratings, folds.spec(), {.seed = seed});
      CHECK(entries(again.test) == entries(folds.fold(0).test));
    }
  }
}

TEST_CASE("a split follows the seed, and not the order of the lines") {
  std::vector<Row> rows = grid(30, 12, [](int, int item) { return item / 4; });
  const Ratings ordered = Ratings::from_triples(rows);
  Random(0, "lines").shuffle(std::span(rows));
  const Ratings shuffled = Ratings::from_triples(rows);
  for (const std::string& spec : specs) {
    CAPTURE(spec);
    const Entries test = entries(first_fold(ordered, spec).test);
    CHECK(entries(first_fold(shuffled, spec).test) == test);
    CHECK(entries(first_fold(ordered, spec, {.seed = 1}).test) != test);
  }
}

TEST_CASE("a split is the same at any thread count") {
  const Ratings ratings = generate_ratings({70'000});
  for (const std::string& spec : specs) {
    const Ratings test = first_fold(ratings, spec, {.threads = 1}).test;
    const Ratings threaded = first_fold(ratings, spec, {.threads = 7}).test;
    CHECK(std::ranges::equal(test.matrix().offsets, threaded.matrix().offsets));
    CHECK(std::ranges::equal(test.matrix().indices, threaded.matrix().indices));
  }
}

TEST_CASE("sizes are exact, and cross-validation tests each rating once") {
  const Ratings ratings = generate_ratings({1003});
  CHECK(first_fold(ratings, "holdout").test.size() == 201);
  CHECK(first_fold(ratings, "time:test=0.1").test.size() == 100);
  const Split folds = split(ratings, "kfold", {.seed = 5});
  CHECK(folds.spec() == "kfold:folds=5");
  Entries tested;
  for (std::size_t number = 0; number < folds.size(); ++number) {
    const Ratings test = folds.fold(number, {.seed = number}).test;
    CHECK((test.size() == 200 || test.size() == 201));
    tested.merge(entries(test));
  }
  CHECK(tested == entries(ratings));
  check_error([&] { folds.fold(5); }, ErrorCode::invalid_argument);
}

TEST_CASE("last tests the latest of each user who has more") {
  const Ratings ratings = generate_ratings({500, 100});
  const Fold fold = first_fold(ratings, "last:n=3");
  for (Index user = 0; user < ratings.users().size(); ++user) {
    const std::span<const Time> tested = times_of(fold.test, user);
    CHECK(tested.size() == (ratings.matrix().row_size(user) > 3 ? 3 : 0));
    if (tested.empty()) continue;
    CHECK(std::ranges::max(times_of(fold.train, user)) <= std::ranges::min(tested));
  }
}

TEST_CASE("time never trains on the future") {
  for (const Time range : {3U, 70'000U, 4'294'967'295U}) {
    Random random(range, "times");
    const Ratings ratings =
        Ratings::from_triples(grid(20, 20, [&](int, int) { return random.below(range); }));
    const Fold fold = first_fold(ratings, "time:test=0.45");
    CHECK(fold.test.size() == 180);
    CHECK(std::ranges::max(fold.train.times()) <= std::ranges::min(fold.test.times()));
  }
}

TEST_CASE("a date starts the test part") {
  constexpr Time midnight = 1'517'356'800;  // 31 January 2018
  const Ratings ratings =
      Ratings::from_triples(grid(4, 5, [](int, int item) { return midnight - 2 + item; }));
  const Split by_date = split(ratings, "time:from=2018-01-31T00:00:01");
  CHECK(by_date.spec() == "time:from=2018-01-31T00:00:01");
  CHECK(column_sizes(by_date.fold(0).test.matrix(), {}) == std::vector<Index>{0, 0, 0, 4, 4});
  CHECK(first_fold(ratings, "time:from=2018-01-31").test.size() == 12);
  check_error([&] { split(ratings, "time:from=2019-01-01"); }, ErrorCode::bad_data, {"empty"});
  for (const std::string_view spec : {"time:from=31/01/2018", "time:from=2018-01-31,test=0.2"}) {
    check_error([&] { split_kind(spec); }, ErrorCode::invalid_argument, {"from"});
  }
}

TEST_CASE("written parts read back as they were") {
  const testing::Scratch scratch;
  const std::vector<std::string> ids{"007", "7",          " pad ", "a,b", "\"q\"",
                                     "# x", "a;b|c::d\t", "=1",    "é"};
  std::vector<Triple<std::string>> rows;
  for (const std::string& user : ids) {
    for (const std::string& item : ids)
      rows.push_back({user, item, rows.size() % 7 / 3.0F, rows.size()});
  }
  for (const ValueOptions& options :
       {ValueOptions{.scale = Scale{-0.1F, 9}, .liked = 0.7F, .zero = ZeroMeans::rating},
        ValueOptions{.feedback = Feedback::implicit}}) {
    const Ratings ratings = Ratings::from_triples(rows, options);
    for (const std::string& spec : specs) {
      CAPTURE(spec);
      const Split made = split(ratings, spec);
      write_split(made, scratch.path());
      const Split read = given_split(scratch.path());
      REQUIRE(read.size() == made.size());
      const Fold before = made.fold(made.size() - 1);
      const Fold after = read.fold(made.size() - 1);
      CHECK(entries(after.train) == entries(before.train));
      CHECK(entries(after.test) == entries(before.test));
      REQUIRE(after.histories.has_value() == before.histories.has_value());
      if (after.histories) CHECK(entries(*after.histories) == entries(*before.histories));
      const Interpretation& meaning = after.test.interpretation();
      CHECK(meaning.feedback == ratings.interpretation().feedback);
      if (!meaning.is_explicit()) continue;
      CHECK(std::tuple(meaning.scale.min, meaning.scale.max, meaning.liked) ==
            std::tuple(-0.1F, 9.0F, 0.7F));
    }
  }
}

TEST_CASE("equal times favour no item") {
  const Ratings ratings =
      Ratings::from_triples(grid(400, 5, [](int, int item) { return item > 0; }));
  for (const std::string_view spec : {"last", "time"}) {
    const std::vector<Index> tested = column_sizes(first_fold(ratings, spec).test.matrix(), {});
    CHECK(tested[0] == 0);
    for (Index item = 1; item < 5; ++item) CHECK(std::abs(tested[item] - 100.0) < 35);
  }
}

TEST_CASE("held-out users reveal a history, and are absent from training") {
  std::vector<Row> rows = grid(50, 10, [](int, int) { return 0; });
  for (int user = 50; user < 100; ++user) rows.push_back({user, 0, 3, 0});
  const Ratings ratings = Ratings::from_triples(rows);
  for (const auto& [history, revealed] :
       std::map<std::string, Offset>{{"0.01", 1}, {"0.7", 7}, {"0.99", 9}}) {
    const Fold fold = first_fold(ratings, "users:test=0.2,history=" + history);
    CHECK(fold.test.size() == 10 * (10 - revealed));
    for (Index user = 0; user < 100; ++user) {
      const bool is_held = fold.test.matrix().row_size(user) > 0;
      CHECK(fold.train.matrix().row(user).empty() == is_held);
      CHECK(fold.histories->matrix().row_size(user) == (is_held ? revealed : 0));
    }
  }
}

TEST_CASE("held-out items are absent from training") {
  const Fold fold =
      first_fold(Ratings::from_triples(grid(7, 50, [](int, int) { return 0; })), "items");
  const std::vector<Index> tested = column_sizes(fold.test.matrix(), {});
  CHECK(std::ranges::count(tested, 7) == 10);
  CHECK(std::ranges::count(tested, 0) == 40);
}

TEST_CASE("splits by time need times that tell something") {
  const Ratings without = Ratings::from_csr(testing::random_sparse(9, 9, 0.5, 1));
  const Ratings zeros = Ratings::from_triples(grid(9, 9, [](int, int) { return 0; }));
  for (const std::string_view spec : {"last", "time"}) {
    check_error([&] { split(without, spec); }, ErrorCode::bad_data, {"no time column"});
    check_error([&] { split(zeros, spec); }, ErrorCode::bad_data, {"every time is 0"});
  }
  const Ratings by_user = Ratings::from_triples(grid(9, 9, [](int user, int) { return user; }));
  check_error([&] { split(by_user, "last"); }, ErrorCode::bad_data, {"two different times"});
}

TEST_CASE("an empty part is bad data, and a wrong SPEC a bad call") {
  const Ratings ratings = Ratings::from_triples(grid(1, 2, [](int, int item) { return item; }));
  for (const std::string& spec : specs) {
    check_error([&] { split(ratings, spec); }, ErrorCode::bad_data, {"test part empty"});
  }
  check_error([&] { split(ratings, "holdout:test=0.9"); }, ErrorCode::bad_data, {"training part"});
  check_error([&] { split(ratings, "holdot"); }, ErrorCode::invalid_argument, {"mean holdout"});
  for (const std::string_view spec :
       {"holdout:test=0", "holdout:test=1", "kfold:folds=1", "given"}) {
    check_error([&] { split(ratings, spec); }, ErrorCode::invalid_argument);
  }
  check_error([&] { split(ratings, "holdout", {.memory_limit = 1}); }, ErrorCode::out_of_memory);
}

}  // namespace
}  // namespace sparserec
