#include "sparserec/tune.hpp"

#include <algorithm>
#include <cmath>

#include "base/settings.hpp"
#include "data/reindex.hpp"
#include "eval/search.hpp"
#include "linalg/subspace.hpp"
#include "support/samples.hpp"

namespace sparserec::testing {
namespace {

std::vector<std::pair<std::string, double>> outcomes(const Tuning& tuning) {
  std::vector<std::pair<std::string, double>> found;
  found.reserve(tuning.trials.size());
  for (const Trial& trial : tuning.trials) found.emplace_back(trial.model, trial.value->value);
  return found;
}

Axis unit_axis() {
  return {{.name = "x", .domain = reals(0, 1), .search = linear_range(0, 1)}, std::nullopt};
}

}  // namespace

TEST_CASE("the search beats random draws on a bowl") {
  const std::vector<Axis> axes(3, unit_axis());
  double searched = 0;
  double drawn = 0;
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    Random random(seed, "bowl");
    const auto draw = [&] {
      return std::vector<double>{random.uniform(), random.uniform(), random.uniform()};
    };
    const std::vector<double> centre = draw();
    const auto loss = [&](const std::vector<double>& x) {
      return std::hypot(x[0] - centre[0], x[1] - centre[1], x[2] - centre[2]);
    };
    std::vector<Observation> history{{{0.5, 0.5, 0.5}, loss({0.5, 0.5, 0.5})}};
    double best_drawn = history[0].loss;
    while (history.size() < 30) {
      const std::vector<double> values = *propose(axes, history, Random(seed, "search"));
      history.push_back({values, loss(values)});
      best_drawn = std::min(best_drawn, loss(draw()));
    }
    searched += std::ranges::min(history, {}, &Observation::loss).loss;
    drawn += best_drawn;
  }
  CHECK(searched < 0.5 * drawn);
}

TEST_CASE("the search tries each value once, and then ends") {
  const std::vector<Axis> axes{unit_axis()};
  std::vector<Observation> history{{{0.5}, 0}};
  while (const auto values = propose(axes, history, Random(1, "search"))) {
    history.push_back({*values, values->front()});
    REQUIRE(history.size() <= 21);
  }
  CHECK(history.size() == 21);
}

TEST_CASE("a range is widened to hold the default") {
  const Axis axis({.name = "reg", .domain = reals(0), .search = log_range(1, 10)}, 0.02);
  CHECK(axis.value_at(0) < 0.02);
  CHECK(axis.value_at(1) == 10);
}

TEST_CASE("one decomposition serves every smaller rank") {
  const SparseMatrix matrix = random_sparse(60, 40, 0.3, 5);
  SvdMemo memo;
  memo.set_width(20);
  for (const std::size_t rank : {3, 20, 1}) {
    const Matrix shared = row_space(matrix, {.rank = rank}, {}, &memo).right;
    const Matrix own = row_space(matrix, {.rank = rank}, {}).right;
    REQUIRE(shared.columns() == rank);
    for (Index item = 0; item < matrix.columns; ++item) {
      CHECK(std::abs(shared(item, rank - 1) - own(item, rank - 1)) < 0.01);
    }
  }
  CHECK(memo.decompositions() == 1);
  row_space(random_sparse(60, 40, 0.3, 6), {.rank = 3}, {}, &memo);
  CHECK(memo.decompositions() == 2);
  row_space(matrix, {.rank = 3, .solver = SvdSolver::spectra}, {}, &memo);
  CHECK(memo.decompositions() == 3);
}

TEST_CASE("ids that only the test part has do not reach the search") {
  const Fold fold = split(sample_ratings(), "holdout").fold(0);
  const auto wider = [](const Ratings& part) {
    return widen(part, unite(part.users(), Ids::numbered(50, 1000)),
                 unite(part.items(), Ids::numbered(500, 1000)));
  };
  const TuningOptions options{.model = "ials:rank=8", .trials = 3};
  CHECK(outcomes(tune(Split(fold), options)) ==
        outcomes(tune(Split(Fold{wider(fold.train), wider(fold.test)}), options)));
}

TEST_CASE("a cancelled search goes on from its journal, to the same digits") {
  const Split holdout = split(sample_ratings(), "holdout");
  const Scratch scratch;
  TuningOptions options{.model = "pure-svd", .trials = 12};
  const Tuning straight = tune(holdout, options);

  options.journal = scratch.path();
  std::size_t done = 0;
  options.on_trial = [&](std::size_t number, const Trial&) { done = number; };
  check_error([&] { tune(holdout, options, {.cancelled = [&] { return done == 8; }}); },
              ErrorCode::cancelled);
  const Tuning resumed = tune(holdout, options);
  CHECK(resumed.resumed == 8);
  CHECK(outcomes(resumed) == outcomes(straight));
  CHECK(std::filesystem::is_empty(scratch.path()));
}

}  // namespace sparserec::testing
