#include <algorithm>
#include <cmath>

#include "linalg/csr.hpp"
#include "linalg/dense.hpp"
#include "recommend/training/gibbs/posterior_mean.hpp"
#include "recommend/training/gibbs/side.hpp"
#include "support/testing.hpp"

namespace sparserec::testing {
namespace {

using namespace gibbs;

const Context serial{.threads = 1};

Matrix normal_matrix(std::size_t rows, std::size_t columns, Random& random) {
  Matrix matrix(rows, columns);
  for (std::size_t r = 0; r < rows; ++r) fill_normal(matrix.row(r).first(columns), random);
  return matrix;
}

/// Checks that the values of `draw(0)`, `draw(1)` and so on have this mean and variance.
void check_moments(double mean, double variance, FunctionRef<double(std::size_t)> draw,
                   std::size_t count) {
  double sum = 0;
  double squares = 0;
  for (std::size_t n = 0; n < count; ++n) {
    const double deviation = (draw(n) - mean) / std::sqrt(variance);
    sum += deviation;
    squares += deviation * deviation;
  }
  CHECK(std::abs(sum / count) < 5 / std::sqrt(count));
  CHECK(std::abs(squares / count - 1) < 10 / std::sqrt(count));
}

/// Checks each coordinate of a chain against N(A⁻¹b, A⁻¹).
void check_chain(std::vector<double> a, const std::vector<double>& b,
                 FunctionRef<std::vector<float>(Random)> step) {
  std::vector<std::vector<float>> draws(2500);
  for (std::size_t n = 0; n < draws.size(); ++n) draws[n] = step(Random(1, "chain").at(n));
  invert_positive_definite(a, b.size());
  for (std::size_t i = 0; i < b.size(); ++i) {
    double mean = 0;
    for (std::size_t j = 0; j < b.size(); ++j) mean += a[i * b.size() + j] * b[j];
    check_moments(
        mean, a[i * b.size() + i], [&](std::size_t n) { return draws[n + 20][i]; },
        draws.size() - 20);
  }
}

double predicted(const Summary& summary, MatrixView users, std::size_t user, std::size_t item) {
  double sum = users(user, summary.rank()) + summary.items(item, summary.rank());
  for (std::size_t k = 0; k < summary.rank(); ++k) sum += users(user, k) * summary.items(item, k);
  return sum;
}

/// The prior variance of a user's rating of an item.
double prior_variance(const Summary& summary, std::size_t item) {
  SmallMatrix v(summary.rank() + 1, 1);
  for (std::size_t k = 0; k < summary.rank(); ++k) v(k, 0) = summary.items(item, k);
  v(summary.rank(), 0) = 1;
  return congruent(summary.covariance, v)(0, 0);
}

Summary random_summary(std::size_t rank, Random& random) {
  Summary summary(20, 12, 20, rank);
  summary.users = normal_matrix(20, rank + 1, random);
  summary.links = normal_matrix(20, rank + 1, random);
  summary.items = normal_matrix(12, rank + 1, random);
  summary.covariance = scatter_matrix(summary.users, serial);
  return summary;
}

}  // namespace

TEST_CASE("normal, Gamma and Wishart draws have their moments") {
  Random random(1, "moments");
  std::vector<float> normals(20001);
  fill_normal(normals, random);
  check_moments(0, 1, [&](std::size_t n) { return normals[n]; }, normals.size());
  check_moments(
      3.0 / 5, 6.0 / 25, [&](std::size_t) { return Precision{3, 5}.draw(random); }, 20000);

  // With V the inverse of the scatter, entry ij has the mean n V_ij and variance n (V_ij² + V_ii
  // V_jj).
  SmallMatrix scatter = plus_identity({2, 2}, 1);  // V = (2, −1; −1, 1)
  scatter(0, 1) = scatter(1, 0) = 1;
  scatter(1, 1) = 2;
  check_moments(12, 48, [&](std::size_t) { return draw_wishart(scatter, 6, random)(0, 0); }, 5000);
  check_moments(-6, 18, [&](std::size_t) { return draw_wishart(scatter, 6, random)(0, 1); }, 5000);
}

TEST_CASE("a row's draws follow the posterior of its regression") {
  const SparseMatrix ratings = to_sparse({{1, -2, 0.5, 2}, {2, 0, -1, 1}});
  const SparseMatrix by_item = transpose(ratings, serial);
  const double prior_strength = 1e9;  // Which holds every τ at 1.
  const Random random(1, "sides");
  Side users(describe_rows(ratings, ratings, {}, serial), 2, prior_strength, random.at(0));
  Side items(describe_rows(by_item, by_item, {}, serial), 2, prior_strength, random.at(1));
  users.draw_rows(ratings, items, Overrelaxation(0), random.at(2), {}, serial);
  items.draw_rows(by_item, users, Overrelaxation(0), random.at(3), {}, serial);
  users.draw_prior(true, Overrelaxation(0), random.at(4), serial);

  std::vector<double> a(9);
  std::vector<double> b(3);
  const MatrixView q = items.vectors();
  for (std::size_t k = 0; k < 3; ++k) {
    const auto regressor = [&](Index item, std::size_t c) { return c < 2 ? q(item, c) : 1; };
    for (std::size_t l = 0; l < 3; ++l) {
      a[3 * k + l] = users.prior().precision()(k, l);
      b[k] += a[3 * k + l] * users.prior().means()(0, l);
      for (Index i = 0; i < 4; ++i) a[3 * k + l] += regressor(i, k) * regressor(i, l);
    }
    for (Index i = 0; i < 4; ++i) b[k] += regressor(i, k) * (ratings.values[i] - q(i, 2));
  }
  check_chain(a, b, [&](Random own) {
    users.draw_rows(ratings, items, Overrelaxation(0.6F), own, {}, serial);
    return std::vector<float>(users.vectors().data, users.vectors().data + 3);
  });
}

TEST_CASE("the links' draws follow the posterior with the precision FᵀF ⊗ Λ + I ⊗ Ω") {
  const Dense f{{1, 0.5, 0, 1, 0}, {0, 1, -1, 0.5, 1}};
  const std::size_t width = 18;  // Two stripes.
  Random random(1, "links");
  const Matrix x = normal_matrix(5, width, random);
  RowPrior prior({to_sparse(f), {2}}, width, 0.5);
  prior.draw_links(x, Overrelaxation(0), random.at(0), serial);
  prior.draw_precisions(x, random.at(1), serial);

  const std::size_t n = 2 * width;
  std::vector<double> a(n * n);
  std::vector<double> b(n);
  for (std::size_t i = 0; i < n; ++i) {
    for (std::size_t j = 0; j < n; ++j) {
      if (i / width == j / width) a[i * n + j] = prior.link_precision()(i % width, j % width);
      for (std::size_t r = 0; r < x.rows(); ++r) {
        const double weight = f[i / width][r] * prior.precision()(i % width, j % width);
        a[i * n + j] += weight * f[j / width][r];
        if (j < width) b[i] += weight * x(r, j);
      }
    }
  }
  check_chain(a, b, [&](Random own) {
    prior.draw_links(x, Overrelaxation(0.6F), own, serial);
    std::vector<float> links(n);
    for (std::size_t i = 0; i < n; ++i) links[i] = prior.links()(i / width, i % width);
    return links;
  });
  CHECK(prior.means()(1, 17) ==
        doctest::Approx(0.5 * prior.links()(0, 17) + prior.links()(1, 17)).epsilon(1e-3));
}

TEST_CASE("with rank to spare, merged summaries predict the mean of their predictions") {
  Random random(1, "summaries");
  const Summary a = random_summary(2, random);
  const Summary b = random_summary(3, random);
  const Summary mean = merge(merge({20, 12, 20, 7}, a, 1, serial), b, 0.25, serial);
  const auto mixed = [](double x, double y) {
    return doctest::Approx(0.75 * x + 0.25 * y).epsilon(1e-3);
  };
  for (std::size_t item = 0; item < 12; ++item) {
    CHECK(prior_variance(mean, item) == mixed(prior_variance(a, item), prior_variance(b, item)));
    for (std::size_t row = 0; row < 20; ++row) {
      for (const auto rows : {&Summary::users, &Summary::links}) {
        CHECK(predicted(mean, mean.*rows, row, item) ==
              mixed(predicted(a, a.*rows, row, item), predicted(b, b.*rows, row, item)));
      }
    }
  }
}

TEST_CASE("a merge that is short of rank keeps the strongest part") {
  Summary a(2, 2, 1, 1);
  Summary b = a;
  a.users(0, 0) = a.items(0, 0) = 1;
  b.users(1, 0) = b.items(1, 0) = -2;
  const Summary mean = merge(a, b, 0.5, serial);
  CHECK(predicted(mean, mean.users, 0, 0) == doctest::Approx(0));
  CHECK(predicted(mean, mean.users, 1, 1) == doctest::Approx(2));
}

}  // namespace sparserec::testing
