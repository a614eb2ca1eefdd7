#include "recommend/training/grid.hpp"

#include <algorithm>

#include "linalg/csr.hpp"
#include "recommend/training/preferences.hpp"
#include "support/testing.hpp"

namespace sparserec::testing {
namespace {

const SparseMatrix& matrix() {
  static const SparseMatrix entries = random_sparse(1500, 100, 0.5, 1);
  return entries;
}

/// On one thread, the cells of a diagonal come one after another.
class Claims {
 public:
  void next_cell() { ++cell_; }
  void claim_user(Index user) { claim(users_[user]); }
  void claim_item(Index item) { claim(items_[item]); }
  int conflicts() const { return conflicts_; }

 private:
  void claim(std::size_t& owner) {
    conflicts_ += owner != cell_ && owner / side_ == cell_ / side_;
    owner = cell_;
  }

  std::size_t side_ = Grid(matrix()).side();
  std::size_t cell_ = side_ - 1;
  std::vector<std::size_t> users_ = std::vector<std::size_t>(matrix().rows);
  std::vector<std::size_t> items_ = std::vector<std::size_t>(matrix().columns);
  int conflicts_ = 0;
};

}  // namespace

TEST_CASE("a sweep visits each rating once, and the cells of a diagonal share nothing") {
  REQUIRE(Grid(matrix()).side() == 4);
  const RatingGrid grid(matrix(), column_sizes(matrix(), {}), {});
  std::vector<int> visits(matrix().entries());
  Claims claims;
  grid.sweep(Random(0, "test"), {.threads = 1}, [&](std::span<const kernels::Run> runs) {
    claims.next_cell();
    for (const kernels::Run& run : runs) {
      claims.claim_user(run.user);
      const Offset begin = std::max(run.begin, matrix().offsets[run.user]);
      const Offset end = std::min(run.begin + run.size, matrix().offsets[run.user + 1]);
      for (Offset at = begin; at < end; ++at) {
        claims.claim_item(matrix().indices[at]);
        ++visits[at];
      }
    }
    return 0.0;
  });
  CHECK(std::ranges::count(visits, 1) == visits.size());
  CHECK(claims.conflicts() == 0);
}

TEST_CASE("preferences set a user's item against one that they lack, from any band in time") {
  PreferenceGrid grid(matrix());
  const Dense has = to_dense(matrix());
  std::vector<int> meetings_with_first(matrix().columns);
  Claims claims;
  int wrong = 0;
  const auto visit = [&](std::span<const kernels::Preference> cell) {
    claims.next_cell();
    for (const auto [user, chosen, other] : cell.first(cell.size() / 8)) {
      claims.claim_user(user);
      claims.claim_item(chosen);
      claims.claim_item(other);
      wrong += has[user][chosen] == 0 || has[user][other] != 0;
      meetings_with_first[other] += chosen == 0;
    }
    return static_cast<double>(cell.size());
  };
  for (std::size_t epoch = 0; epoch < 30; ++epoch) {
    CHECK(grid.sweep(Random(epoch, "test"), {.threads = 1}, visit) > 0.99 * matrix().entries());
  }
  CHECK(wrong == 0);
  CHECK(claims.conflicts() == 0);
  CHECK(std::ranges::count(meetings_with_first, 0) == 1);
}

}  // namespace sparserec::testing
