// The models that learn by stochastic gradient descent.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <numeric>

#include "kernels/vector.hpp"
#include "linalg/csr.hpp"
#include "recommend/training/implicit_factors.hpp"
#include "recommend/training/random_factors.hpp"
#include "sparserec/generate.hpp"
#include "support/samples.hpp"

namespace sparserec::testing {
namespace {

const std::vector<std::string> rating_models{"funk-svd", "pmf", "svd++", "nmf"};

/// Positive, and of rank 3.
Dense planted_matrix() {
  Random random(0, "planted");
  Dense factors(100 + 60, std::vector<double>(3));
  for (auto& row : factors)
    std::ranges::generate(row, [&] { return 0.1 + 1.5 * random.uniform(); });
  Dense full(100, std::vector<double>(60));
  for (std::size_t u = 0; u < 100; ++u) {
    for (std::size_t i = 0; i < 60; ++i) {
      full[u][i] =
          std::inner_product(factors[u].begin(), factors[u].end(), factors[100 + i].begin(), 0.0);
    }
  }
  return full;
}

SparseMatrix half_of(const Dense& full) {
  SparseMatrix half = random_sparse(full.size(), full[0].size(), 0.5, 3);
  half.values = map_values(half, {}, [&](Index u, Index i, float) { return full[u][i]; });
  return half;
}

/// Over the cells that the model has not seen.
double hidden_error(const FittedModel& model, const Dense& full) {
  std::vector<Index> items(full[0].size());
  std::iota(items.begin(), items.end(), 0);
  double squares = 0;
  double count = 0;
  for (Index user = 0; user < full.size(); ++user) {
    QueryStorage storage;
    const Query query = model.query(user, storage);
    const std::vector<Prediction> estimates = model.predict(query, items);
    for (const Index item : items) {
      if (find_entry(query.seen, item)) continue;
      squares += std::pow(estimates[item].score - full[user][item], 2);
      ++count;
    }
  }
  return std::sqrt(squares / count);
}

Dense rows_of(const FittedModel& model, const std::string& name) {
  const Catalogue& catalogue = model.catalogue();
  const MatrixView matrix = model.arrays().matrix(
      "model/" + name, name.starts_with("user") ? catalogue.users : catalogue.items);
  Dense rows;
  for (std::size_t r = 0; r < matrix.rows; ++r) {
    rows.emplace_back(matrix.row(r).begin(), matrix.row(r).begin() + matrix.columns);
  }
  return rows;
}

}  // namespace

TEST_CASE("every solver recovers a planted matrix of low rank from half of its entries") {
  const Dense full = planted_matrix();
  const Ratings ratings = ratings_of(half_of(full), {.feedback = Feedback::explicit_ratings});
  REQUIRE(hidden_error(fit_model("baseline", ratings), full) > 0.3);
  for (const std::string start :
       {"funk-svd:bias_reg=0,", "funk-svd:solver=plain,step=0.02,", "pmf:shift=0,",
        "pmf:solver=plain,step=0.02,", "svd++:bias_reg=0,", "svd++:solver=plain,step=0.02,",
        "nmf:shift=0,"}) {
    CAPTURE(start);
    CHECK(hidden_error(fit_model(start + "rank=3,reg=0.0001,epochs=300", ratings), full) < 0.02);
  }
}

TEST_CASE("a step that is too large is an error, even if nothing overflows") {
  for (const std::string& name : rating_models) {
    for (const std::string step : {":reg=0,epochs=2,step=3", ":reg=0,step=1e6"}) {
      CAPTURE(name + step);
      check_error([&] { fit_model(name + step, sample_ratings()); }, ErrorCode::numerical,
                  {name, "diverged"});
    }
  }
  check_error([] { fit_model("bpr:reg=0,step=1e6", sample_ratings()); }, ErrorCode::numerical);
}

TEST_CASE("a stray rating far off the scale does not upset the default steps") {
  const Dense full = planted_matrix();
  SparseMatrix strayed = half_of(full);
  strayed.values[100] = 55;
  const Ratings ratings = ratings_of(strayed, {.feedback = Feedback::explicit_ratings});
  for (const std::string& name : rating_models) {
    CAPTURE(name);
    CHECK(hidden_error(fit_model(name, ratings), full) < 0.6);
  }
}

TEST_CASE("a grid of many cells gives the same factors at any thread count") {
  const Ratings ratings = generate_ratings({.ratings = 70000, .users = 1000, .items = 400});
  for (const std::string name : {"funk-svd", "svd++", "nmf", "bpr"}) {
    const auto factors = [&](int threads) {
      const std::string spec = name + ":rank=5,epochs=3,patience=1";
      return rows_of(fit_model(spec, ratings, {.threads = threads}), "item.factors");
    };
    CHECK(factors(1) == factors(3));
  }
}

TEST_CASE("early stopping ends a fit that overfits") {
  for (const std::string start : {"funk-svd:solver=plain,step=0.02", "svd++:solver=plain"}) {
    const FittedModel model = fit_model(start + ",reg=0,epochs=500,patience=3", sample_ratings());
    CHECK(model.arrays().number("model/epochs") > 2);
    CHECK(model.arrays().number("model/epochs") < 100);
  }
}

TEST_CASE("nmf states its shift, and keeps its factors from going below 0") {
  SparseMatrix matrix = random_sparse(40, 30, 0.4, 1);
  for (float& value : matrix.values) value = 2.5F * value - 7;
  std::fill_n(matrix.values.begin(), matrix.offsets[1], -4.5F);
  const Ratings ratings = ratings_of(matrix);
  for (const char* spec : {"nmf", "nmf:solver=multiplicative"}) {
    const FittedModel model = fit_model(spec, ratings);
    CHECK(model.recipe().settings().real("shift") == 4.5);
    for (const char* side : {"user.factors", "item.factors"}) {
      for (const auto& row : rows_of(model, side)) CHECK(std::ranges::min(row) >= 0);
    }
  }
  check_error([&] { fit_model("nmf:shift=1", ratings); }, ErrorCode::bad_data, {"at least 4.5"});
}

TEST_CASE("nmf folds a history in at the least of its objective under p ≥ 0") {
  const FittedModel model = fit_model("nmf:rank=2,reg=0.1,reg_exponent=0", sample_ratings());
  const Dense q = rows_of(model, "item.factors");
  const auto estimate = [&](double a, double b, Index i) { return 1 + a * q[i][0] + b * q[i][1]; };
  // Loving the item that leans most to one factor, and hating its opposite, asks for a negative p.
  std::vector<Index> items(q.size());
  std::iota(items.begin(), items.end(), 0);
  const auto [low, high] =
      std::ranges::minmax(items, {}, [&](Index i) { return q[i][0] - q[i][1]; });
  const std::vector<Index> rated{std::min(low, high), std::max(low, high)};
  const std::vector<float> values{5, 1};

  std::array best{unbounded, 0.0, 0.0};
  for (int cell = 0; cell < 400 * 400; ++cell) {
    const std::div_t place = std::div(cell, 400);
    const double a = place.quot / 100.0;
    const double b = place.rem / 100.0;
    const double loss = std::pow(5 - estimate(a, b, rated[0]), 2) +
                        std::pow(1 - estimate(a, b, rated[1]), 2) + 0.1 * (a * a + b * b);
    best = std::min(best, {loss, a, b});
  }
  REQUIRE(best[1] * best[2] == 0);
  QueryStorage storage;
  const Query query = storage.make({}, {rated, values}, model.catalogue().interpretation);
  std::vector<float> ratings(2);
  model.scorer().predict(query, rated, ratings);
  CHECK(ratings[0] == doctest::Approx(estimate(best[1], best[2], rated[0])).epsilon(0.005));
  CHECK(ratings[1] == doctest::Approx(estimate(best[1], best[2], rated[1])).epsilon(0.005));
}

TEST_CASE("multiplicative updates follow their formula") {
  const SparseMatrix matrix = random_sparse(6, 5, 0.7, 2);
  const std::string spec = "nmf:solver=multiplicative,rank=2,reg=0.1,epochs=";
  const FittedModel before = fit_model(spec + "1", ratings_of(matrix));
  const Dense p = rows_of(before, "user.factors");
  const Dense q = rows_of(before, "item.factors");
  const Dense next = rows_of(fit_model(spec + "2", ratings_of(matrix)), "item.factors");
  const Dense r = to_dense(matrix);
  for (std::size_t i = 0; i < q.size(); ++i) {
    double above = 0;
    double below = 0;
    for (std::size_t u = 0; u < p.size(); ++u) {
      above += r[u][i] * p[u][0];
      if (r[u][i] > 0) below += (p[u][0] * q[i][0] + p[u][1] * q[i][1]) * p[u][0] + 0.1 * q[i][0];
    }
    CHECK(next[i][0] == doctest::Approx(q[i][0] * above / below).epsilon(1e-5));
  }
}

TEST_CASE("plain svd++ is Koren's descent, which moves every y_j at each rating") {
  const Dense r{{5, 3, 0, 1}, {0, 4, 2, 0}, {1, 0, 5, 4}};
  const Ratings ratings = ratings_of(to_sparse(r));
  const std::string spec = "svd++:solver=plain,rank=1,init=1,epochs=1,bias_step=0,reg=0.2,step=";
  const FittedModel start = fit_model(spec + "1e-20", ratings);
  const Dense w = rows_of(start, "user.factors");
  Dense q = rows_of(start, "item.factors");
  Dense y = rows_of(start, "item.implicit");
  const Dense first_y = y;
  const double keep = 1 / (1 + 0.05 * 0.2);
  for (Index u = 0; u < r.size(); ++u) {
    const std::span<const Index> items = ratings.matrix().row(u).indices;
    const auto z = [&](const Dense& from) {
      double sum = 0;
      for (const Index j : items) sum += from[j][0] / std::sqrt(items.size());
      return sum;
    };
    // These ratings make one batch, so all of their gradients are taken at the same point.
    const double sum = w[u][0] - z(first_y) + z(y);
    for (const Index j : items) y[j][0] *= std::pow(keep, items.size());
    for (const Index i : items) {
      const double push = 0.05 * keep * (r[u][i] - 25.0 / 8 - sum * q[i][0]);
      for (const Index j : items) y[j][0] += push * q[i][0] / std::sqrt(items.size());
      q[i][0] = keep * q[i][0] + push * sum;
    }
  }
  const FittedModel model = fit_model(spec + "0.05", ratings);
  for (std::size_t i = 0; i < q.size(); ++i) {
    CHECK(rows_of(model, "item.factors")[i][0] == doctest::Approx(q[i][0]).epsilon(1e-5));
    CHECK(rows_of(model, "item.implicit")[i][0] == doctest::Approx(y[i][0]).epsilon(1e-5));
  }
}

TEST_CASE("the regression on implicit vectors ends where its objective is flat") {
  const Context context;
  const TrainingData data(ratings_of(random_sparse(30, 12, 0.4, 4)), {}, context);
  const SparseView seen = data.all().matrix();
  const Matrix users = random_factors(std::vector<Index>(30, 1), 2, {0, 1}, "users", context);
  const Penalty penalty{2, 0.5};
  ImplicitRegression regression(data, 2, penalty, 0.7, context);
  regression.approach(users, 15);
  Matrix y = std::move(regression).release();

  const auto objective = [&] {
    double sum = 0;
    for (Index item = 0; item < 12; ++item) sum += 0.7 * kernels::dot(y.row(item), y.row(item));
    for (Index user = 0; user < 30; ++user) {
      Buffer<float> gap(padded(2));
      add_implicit_sum(y, seen.row(user).indices, gap);
      kernels::add_scaled(-1, users.row(user), gap);
      sum += penalty.at(seen.row_size(user)) * kernels::dot(gap, gap);
    }
    return sum;
  };
  for (Index item = 0; item < 12; ++item) {
    y(item, item % 2) += 0.1F;
    const double above = objective();
    y(item, item % 2) -= 0.2F;
    CHECK(std::abs(above - objective()) < 1e-3);
    y(item, item % 2) += 0.1F;
  }
}

}  // namespace sparserec::testing
