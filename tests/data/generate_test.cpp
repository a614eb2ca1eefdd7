#include "sparserec/generate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "data/generator.hpp"
#include "linalg/csr.hpp"
#include "support/testing.hpp"

namespace sparserec {
namespace {

std::string csv_of(const SyntheticShape& shape, const Context& context) {
  std::string text;
  generate_csv(shape, [&](std::string_view part) { text += part; }, context);
  return text;
}

/// Whether the users' ratings add up, with each user's between one and all of the items.
bool activity_fits(const SyntheticShape& shape) {
  const UserActivity activity(shape);
  Offset total = 0;
  for (Index rank = 0; rank < shape.users; ++rank) {
    const Offset ratings = activity.ratings(rank);
    if (ratings < 1 || ratings > shape.items) return false;
    total += ratings;
  }
  return total == shape.ratings;
}

TEST_CASE("the default shapes follow MovieLens and Netflix") {
  const SyntheticShape small = SyntheticShape{100'000}.resolved();
  CHECK(small.users == 1000);
  CHECK(small.items == 1700);
  const SyntheticShape large = SyntheticShape{100'000'000}.resolved();
  CHECK(large.users == 480'000);
  CHECK(large.items == 18'000);
}

TEST_CASE("activity adds up exactly and fits the items, at any density") {
  CHECK(activity_fits(SyntheticShape{SyntheticShape::max_ratings}.resolved()));
  Random random(1, "shapes");
  for (int trial = 0; trial < 1000; ++trial) {
    const Index users = 1 + random.below(200);
    const Index items = 1 + random.below(60);
    const Offset ratings = users + random.below(users * (items - 1) + 1);
    CHECK(activity_fits(SyntheticShape{ratings, users, items}.resolved()));
    CHECK(activity_fits(SyntheticShape{ratings, users, 0}.resolved()));
    CHECK(activity_fits(SyntheticShape{ratings, 0, items}.resolved()));
  }
}

TEST_CASE("there are exactly as many distinct pairs as were asked for") {
  for (const SyntheticShape shape : {SyntheticShape{1}, {2}, {777}, {600, 20, 30}, {50, 50, 1}}) {
    const Ratings ratings = generate_ratings(shape);
    CHECK(ratings.size() == shape.ratings);
    CHECK(ratings.users().size() == shape.resolved().users);
    CHECK(ratings.items().size() <= shape.resolved().items);
  }
}

TEST_CASE("values run from 1 to 5, and a few users and items have far more than the median") {
  const Ratings ratings = generate_ratings({30'000});
  const SparseView matrix = ratings.matrix();
  CHECK(std::set(matrix.values.begin(), matrix.values.end()) == std::set<float>{1, 2, 3, 4, 5});
  for (std::vector<Index> sizes :
       {column_sizes(matrix, {}), column_sizes(transpose(matrix, {}), {})}) {
    std::ranges::sort(sizes);
    CHECK(sizes.back() > 5 * sizes[sizes.size() / 2]);
  }
}

TEST_CASE("the text has the same bytes at any thread count") {
  const SyntheticShape shape{150'000};  // More blocks than one thread holds at once.
  const std::string text = csv_of(shape, {.threads = 1});
  CHECK(std::ranges::count(text, '\n') == shape.ratings + 1);
  CHECK((csv_of(shape, {.threads = 2}) == text));
  CHECK((csv_of(shape, {.threads = 7}) == text));
}

TEST_CASE("the ratings in memory are those of the text") {
  const Ratings ratings = generate_ratings({500}, {.seed = 3});
  std::set<std::string> expected{"userId,movieId,rating,timestamp"};
  const SparseView matrix = ratings.matrix();
  for_each_entry(matrix, {.threads = 1}, [&](Index user, Offset at) {
    expected.insert(fmt::format("{},{},{},{}", ratings.users()[user],
                                ratings.items()[matrix.indices[at]], matrix.values[at],
                                ratings.times()[at]));
  });
  std::set<std::string> lines;
  std::istringstream text(csv_of({500}, {.seed = 3}));
  for (std::string line; std::getline(text, line);) lines.insert(line);
  CHECK(lines == expected);
}

TEST_CASE("impossible shapes are refused, and generating can be cancelled") {
  using testing::check_error;
  check_error([] { generate_ratings({0}); }, ErrorCode::invalid_argument);
  check_error([] { generate_ratings({5, 6, 0}); }, ErrorCode::invalid_argument, {"6 users"});
  check_error([] { generate_ratings({7, 2, 3}); }, ErrorCode::invalid_argument, {"2 to 6"});
  check_error([] { generate_ratings({100'000}, {.memory_limit = 1000}); },
              ErrorCode::out_of_memory);
  check_error([] { csv_of({1000}, {.cancelled = [] { return true; }}); }, ErrorCode::cancelled);
}

}  // namespace
}  // namespace sparserec
