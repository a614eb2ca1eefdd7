#include <utility>

#include "eval/checksum.hpp"
#include "support/testing.hpp"

namespace sparserec::testing {
namespace {

template <class T>
std::vector<T> as(std::initializer_list<int> numbers) {
  return {numbers.begin(), numbers.end()};
}

}  // namespace

TEST_CASE_TEMPLATE("columns of any width give the ratings that triples give", T, std::int32_t,
                   std::uint32_t, std::int64_t, std::uint64_t) {
  const std::vector<Triple<std::string>> triples{
      {"10", "7", 4, 3}, {"9", "7", 2, 1}, {"10", "8", 5, 2}, {"10", "7", 1, 1}};
  const std::uint64_t expected = checksum(Ratings::from_triples(triples), {});
  const std::vector<T> users = as<T>({10, 9, 10, 10});
  const std::vector<T> times = as<T>({3, 1, 2, 1});
  const std::vector<std::string> items{"7", "7", "8", "7"};
  const std::vector<std::string_view> views(items.begin(), items.end());
  CHECK(checksum(Ratings::from_columns({users, items, as<double>({4, 2, 5, 1}), times}), {}) ==
        expected);
  CHECK(checksum(Ratings::from_columns({users, views, as<float>({4, 2, 5, 1}), times}), {}) ==
        expected);
  CHECK(checksum(Ratings::from_columns({users, Texts(items), as<float>({4, 2, 5, 1}), times}),
                 {}) == expected);
  CHECK(to_dense(Ratings::from_columns({users, items}).matrix()) == Dense{{1, 0}, {2, 1}});
}

TEST_CASE("long columns give the same ratings at any thread count") {
  std::vector<std::int32_t> users(150'000);
  std::vector<std::int64_t> items(users.size());
  for (std::size_t i = 0; i < users.size(); ++i) {
    users[i] = i % 1000;
    items[i] = -static_cast<std::int64_t>(i / 1000);
  }
  const Ratings ratings = Ratings::from_columns({users, items}, {}, {.threads = 1});
  CHECK(ratings.size() == users.size());
  CHECK(ratings.items().find("-149"));
  CHECK(checksum(Ratings::from_columns({users, items}, {}, {.threads = 3}), {}) ==
        checksum(ratings, {}));
}

TEST_CASE("columns that cannot be events are refused") {
  const auto two = as<std::int64_t>({1, 2});
  check_error([&] { Ratings::from_columns({two, as<std::int32_t>({1})}); },
              ErrorCode::invalid_argument, {"2 users, 1 items"});
  check_error([&] { Ratings::from_columns({two, two, std::vector{1.0, 1e300}}); },
              ErrorCode::bad_data, {"row 1", "finite"});
  check_error(
      [&] {
        Ratings::from_columns({two, two, {}, std::vector<std::int64_t>{5, 1'700'000'000'000}});
      },
      ErrorCode::bad_data, {"entry 1", "seconds"});
}

TEST_CASE("a borrowed matrix is used in place where its types allow, and kept alive by its owner") {
  const auto offsets = as<std::int32_t>({0, 2, 2, 3});
  const auto indices = as<std::int32_t>({0, 2, 1});
  auto values = std::make_shared<std::vector<float>>(as<float>({5, 1, 3}));
  const Ratings ratings = Ratings::borrow_csr({3, offsets, indices, *values, values});
  CHECK(ratings.matrix().values.data() == values->data());
  CHECK(static_cast<const void*>(ratings.matrix().indices.data()) == indices.data());
  const std::weak_ptr<std::vector<float>> watch = std::exchange(values, nullptr);
  CHECK_FALSE(watch.expired());

  const Dense expected{{5, 0, 1}, {0, 0, 0}, {0, 3, 0}};
  CHECK(to_dense(ratings.matrix()) == expected);
  const Ratings copied = Ratings::borrow_csr(
      {3, as<std::int32_t>({0, 2, 2, 3}), as<std::int64_t>({0, 2, 1}), as<double>({5, 1, 3})});
  CHECK(to_dense(copied.matrix()) == expected);
}

TEST_CASE(
    "a borrowed matrix is never written to, though its rows are unsorted or its zeros unrated") {
  const auto offsets = as<std::int64_t>({0, 3});
  const auto indices = as<std::int32_t>({2, 0, 2});
  const auto values = as<float>({1, 0, 4});
  const Ratings ratings = Ratings::borrow_csr(
      {3, offsets, indices, values}, {.feedback = Feedback::implicit, .zero = ZeroMeans::unrated});
  CHECK(to_dense(ratings.matrix()) == Dense{{1, 0, 5}});
  CHECK(indices == as<std::int32_t>({2, 0, 2}));
  CHECK(values == as<float>({1, 0, 4}));
}

TEST_CASE("a borrowed matrix is checked") {
  const auto check = [](const Integers& offsets, const Integers& indices) {
    check_error([&] { Ratings::borrow_csr({3, offsets, indices, as<float>({1, 2})}); },
                ErrorCode::bad_data);
  };
  check(as<std::int32_t>({0, 2}), as<std::int32_t>({3, 0}));
  check(as<std::int32_t>({0, 2}), as<std::int32_t>({-1, 0}));
  check(as<std::int32_t>({0, 2}), std::vector<std::int64_t>{0, (1LL << 32) + 1});
  check(as<std::int64_t>({0, -1, 2}), as<std::int32_t>({0, 1}));
  check(as<std::int32_t>({0, 1}), as<std::int32_t>({0}));
  check(as<std::int32_t>({}), as<std::int32_t>({0, 1}));
}

TEST_CASE("values that are all 1 are implicit feedback, however they come") {
  const SparseMatrix ones = to_sparse({{1, 0}, {1, 1}});
  CHECK_FALSE(Ratings::from_csr(ones).interpretation().is_explicit());
  CHECK_FALSE(Ratings::borrow_csr({2, ones.offsets, ones.indices, ones.values})
                  .interpretation()
                  .is_explicit());
  CHECK_FALSE(Ratings::from_triples(std::vector<Triple<std::int64_t>>{{0, 0}})
                  .interpretation()
                  .is_explicit());
  CHECK(Ratings::from_csr(ones, {Feedback::explicit_ratings}).interpretation().is_explicit());
}

}  // namespace sparserec::testing
