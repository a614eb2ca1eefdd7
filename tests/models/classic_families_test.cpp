#include <cmath>

#include "base/random.hpp"
#include "support/samples.hpp"

namespace sparserec::testing {
namespace {

Prediction estimate(const FittedModel& model, Index user, Index item) {
  QueryStorage storage;
  return model.predict(model.query(user, storage), {&item, 1}).front();
}

double slope_one_by_brute_force(const Dense& ratings, Index user, Index item) {
  double own = 0;
  double rated = 0;
  double differences = 0;
  double linked = 0;
  for (Index other = 0; other < ratings[user].size(); ++other) {
    if (ratings[user][other] == 0) continue;
    own += ratings[user][other];
    ++rated;
    double sum = 0;
    double raters = 0;
    for (const std::vector<double>& row : ratings) {
      if (row[item] == 0 || row[other] == 0) continue;
      sum += row[item] - row[other];
      ++raters;
    }
    differences += raters > 0 ? sum / raters : 0;
    linked += raters > 0;
  }
  return own / rated + differences / linked;
}

/// Users and items each come in two kinds: like with like is 5, and otherwise 1.
double planted(Index user, Index item) { return user % 2 == item % 2 ? 5 : 1; }

double error_on_planted_blocks(const char* spec) {
  Dense ratings = to_dense(random_sparse(200, 120, 0.6, 3));
  for (Index user = 0; user < 200; ++user) {
    for (Index item = 0; item < 120; ++item) {
      if (ratings[user][item] > 0) ratings[user][item] = planted(user, item);
    }
  }
  const FittedModel model = fit_model(spec, ratings_of(to_sparse(ratings)));
  double sum = 0;
  double count = 0;
  for (Index user = 0; user < 20; ++user) {
    for (Index item = 0; item < 120; ++item) {
      if (ratings[user][item] > 0) continue;
      sum += std::abs(estimate(model, user, item).score - planted(user, item));
      ++count;
    }
  }
  return sum / count;
}

}  // namespace

TEST_CASE("slope-one equals brute force") {
  const SparseMatrix matrix = random_sparse(25, 30, 0.15, 1);
  const Dense ratings = to_dense(matrix);
  const FittedModel model = fit_model("slope-one", ratings_of(matrix));
  for (Index user = 0; user < 25; ++user) {
    for (Index item = 0; item < 30; ++item) {
      const double expected = slope_one_by_brute_force(ratings, user, item);
      const Prediction found = estimate(model, user, item);
      CHECK(found.fallback == std::isnan(expected));
      if (!found.fallback) CHECK(found.score == doctest::Approx(std::clamp(expected, 1.0, 5.0)));
    }
  }
}

TEST_CASE("co-clustering and autorec recover planted blocks, which biases cannot") {
  CHECK(error_on_planted_blocks("baseline") > 1.9);
  CHECK(error_on_planted_blocks("co-clustering:item_clusters=2") < 0.2);
  CHECK(error_on_planted_blocks("co-clustering:item_clusters=2,blocks=means") < 0.2);
  CHECK(error_on_planted_blocks("autorec:rank=8,reg=3,encoder_reg=3,presence=0") < 0.3);
}

}  // namespace sparserec::testing
