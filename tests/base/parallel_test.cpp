#include "base/parallel.hpp"

#include <algorithm>

#include "base/random.hpp"
#include "support/testing.hpp"

namespace sparserec::testing {

TEST_CASE("a loop visits each iteration once, nested loops included") {
  std::vector<int> visits(1000);
  const Context context{.threads = 3};
  parallel_for(context, 100, 7, [&](Block outer) {
    parallel_for(context, 10 * outer.size(), 3, [&](Block inner) {
      for (std::size_t i = inner.begin; i < inner.end; ++i) ++visits[10 * outer.begin + i];
    });
  });
  CHECK(std::ranges::count(visits, 1) == 1000);
}

TEST_CASE("a sum has the same bits at any thread count") {
  const auto sum = [](int threads) {
    return parallel_sum<float>({.threads = threads}, 5000, 1, [](Block block) {
      return static_cast<float>(Random(1, "terms").at(block.begin).normal());
    });
  };
  CHECK(sum(2) == sum(1));
  CHECK(sum(7) == sum(1));
}

TEST_CASE("the first failing block's exception leaves the loop") {
  const auto body = [](Block block) {
    if (block.number >= 40) throw Error(ErrorCode::bad_data, std::to_string(block.number));
  };
  check_error([&] { parallel_for({.threads = 7}, 100, 1, body); }, ErrorCode::bad_data, {"40"});
}

TEST_CASE("cancelling stops a loop early") {
  int blocks = 0;
  const Context context{.threads = 1, .cancelled = [&] { return blocks == 3; }};
  check_error([&] { parallel_for(context, 100, 1, [&](Block) { ++blocks; }); },
              ErrorCode::cancelled);
  CHECK(blocks == 3);
}

}  // namespace sparserec::testing
