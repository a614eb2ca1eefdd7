#include <algorithm>
#include <cmath>
#include <utility>

#include "linalg/csr.hpp"
#include "recommend/models/table.hpp"
#include "support/samples.hpp"

namespace sparserec::testing {
namespace {

using doctest::Approx;

Prediction estimate(const FittedModel& model, Index user, Index item) {
  QueryStorage storage;
  return model.predict(model.query(user, storage), std::vector{item})[0];
}

double row_mean(const std::vector<double>& row) {
  double sum = 0;
  for (const double value : row) sum += value;
  return sum / std::ranges::count_if(row, [](double value) { return value != 0; });
}

/// The estimate of one cell from the `k` rows that are nearest by mean squared difference.
double by_nearest_rows(const Dense& rows, Index row, Index column, std::size_t k, bool centered) {
  std::vector<std::pair<double, double>> neighbors;
  for (Index other = 0; other < rows.size(); ++other) {
    if (other == row || rows[other][column] == 0) continue;
    double n = 0;
    double squares = 0;
    for (Index c = 0; c < rows[row].size(); ++c) {
      if (rows[row][c] == 0 || rows[other][c] == 0) continue;
      n += 1;
      squares += std::pow(rows[row][c] - rows[other][c], 2);
    }
    const double center = centered ? row_mean(rows[other]) : 0;
    if (n > 0) neighbors.emplace_back(n / (n + squares), rows[other][column] - center);
  }
  std::ranges::sort(neighbors, std::greater());
  neighbors.resize(k);
  double sum = 0;
  double weight = 0;
  for (const auto& [similarity, deviation] : neighbors) {
    sum += similarity * deviation;
    weight += similarity;
  }
  return (centered ? row_mean(rows[row]) : 0) + sum / weight;
}

std::vector<std::pair<Index, float>> own_picks(const std::vector<Ranked>& list) {
  std::vector<std::pair<Index, float>> picks;
  for (const Ranked& entry : list) {
    if (!entry.fallback) picks.emplace_back(entry.item, entry.score);
  }
  return picks;
}

}  // namespace

TEST_CASE("ratings are weighted means of the nearest neighbours that have one to give") {
  SparseMatrix matrix = random_sparse(30, 24, 0.6, 1);
  for (std::size_t at = 0; at < matrix.entries(); ++at) matrix.values[at] += std::sin(at) / 4;
  const Ratings ratings = ratings_of(matrix, {.scale = Scale{-20, 20}});
  const Dense users = to_dense(matrix);
  const Dense items = to_dense(transpose(matrix, {}));
  for (const bool centered : {false, true}) {
    const std::string settings = std::string(":similarity=msd,shrinkage=0,reg=0,neighbors=4") +
                                 (centered ? ",center=mean" : ",center=raw");
    const FittedModel by_users = fit_model("user-knn" + settings, ratings);
    const FittedModel by_items = fit_model("item-knn" + settings, ratings);
    // Some of these cells are rated, where a row must not be its own neighbour.
    for (Index i = 0; i < 24; ++i) {
      CHECK(estimate(by_users, i, i).score == Approx(by_nearest_rows(users, i, i, 4, centered)));
      CHECK(estimate(by_items, i, i).score == Approx(by_nearest_rows(items, i, i, 4, centered)));
    }
  }
}

TEST_CASE("with no neighbour the baseline answers, flagged") {
  const Ratings islands = ratings_of(to_sparse({{5, 4, 0}, {4, 5, 0}, {0, 0, 2}}));
  const float baseline = estimate(fit_model("baseline", islands), 0, 2).score;
  for (const char* spec : {"item-knn", "user-knn:center=raw", "classic-knn"}) {
    CHECK(estimate(fit_model(spec, islands), 0, 2) == Prediction{baseline, true});
  }
}

TEST_CASE("lists sum similarities") {
  const Ratings plays =
      ratings_of(to_sparse({{9, 1, 0, 0, 0}, {1, 1, 7, 0, 0}, {0, 1, 1, 1, 0}, {0, 0, 0, 0, 1}}),
                 {.feedback = Feedback::implicit});
  const std::string plain = ":shrinkage=0,damping=0,counts=ignore";
  const auto by_items = own_picks(list_for(fit_model("item-knn" + plain, plays), 0, 3));
  REQUIRE(by_items.size() == 2);
  CHECK(by_items[0].first == 2);
  CHECK(by_items[0].second == Approx(1 / 2.0 + 2 / std::sqrt(6)));
  CHECK(by_items[1].second == Approx(1 / std::sqrt(3)));

  const auto by_users = own_picks(list_for(fit_model("user-knn" + plain, plays), 0, 3));
  REQUIRE(by_users.size() == 2);
  CHECK(by_users[0].second == Approx(3 / std::sqrt(6)));
  CHECK(by_users[1].second == Approx(1 / std::sqrt(6)));
  CHECK(own_picks(list_for(fit_model("user-knn:neighbors=1", plays), 0, 3)).size() == 1);
}

TEST_CASE("a chosen measure reaches the lists if it can compare likes") {
  const auto list_measure = [](const char* spec) {
    return fit_model(spec, sample_ratings()).recipe().settings().text("list_similarity");
  };
  CHECK(list_measure("item-knn:similarity=jaccard").starts_with("[jaccard:"));
  CHECK(list_measure("item-knn:similarity=pearson").starts_with("[cosine:"));
  check_error([&] { list_measure("user-knn:list_similarity=cosin"); }, ErrorCode::invalid_argument,
              {"Did you mean cosine"});
}

TEST_CASE("many users with two ratings each need no table of users by users") {
  SparseMatrix matrix{20'000, 50};
  for (Index user = 0; user < matrix.rows; ++user) {
    matrix.indices.insert(matrix.indices.end(), {user % 7, 7 + user % 43});
    matrix.values.insert(matrix.values.end(), {1.0F + user % 5, 1.0F + user % 5});
    matrix.offsets.push_back(matrix.entries());
  }
  const Ratings ratings = ratings_of(std::move(matrix));
  for (const char* spec : {"item-knn", "user-knn"}) {
    const FittedModel model = fit_model(spec, ratings, {.memory_limit = 4'000'000});
    CHECK(estimate(model, 4, 0).score > estimate(model, 0, 4).score);
    CHECK_FALSE(estimate(model, 4, 0).fallback);
  }
}

TEST_CASE("classic-knn follows its three definitions") {
  // Item 3 shares two raters with item 0, three with item 1 (who rate it alike), and none with 2.
  const Ratings ratings =
      ratings_of(to_sparse({{5, 1, 3, 0}, {4, 2, 0, 1}, {2, 2, 0, 5}, {0, 2, 0, 3}}));
  const auto check = [&](const char* similarity, double with_0, double with_1) {
    const FittedModel model =
        fit_model(std::string("classic-knn:similarity=") + similarity, ratings);
    const double expected = (5 * with_0 + with_1) / (with_0 + with_1);
    CHECK(estimate(model, 0, 3).score == Approx(expected));
    CHECK(list_for(model, 0, 1)[0].score == Approx(expected));
  };
  check("cosine", 0.5 + 7 / std::sqrt(20 * 26), 0.5 + 9 / std::sqrt(12 * 35));
  check("euclidean", 1 / (1 + std::sqrt(18)), 1 / (1 + std::sqrt(11)));
  check("pearson", 1, 0.5);
}

TEST_CASE("classic-svd stops at the matrix's rank, so identical items are fully similar") {
  const Ratings ratings = ratings_of(to_sparse(
      {{2, 2, 0, 0, 0}, {5, 5, 0, 0, 0}, {0, 0, 4, 4, 4}, {0, 0, 1, 1, 1}, {0, 0, 3, 3, 3}}));
  for (const std::string similarity : {"cosine", "euclidean", "pearson"}) {
    const FittedModel model = fit_model("classic-svd:similarity=" + similarity, ratings);
    ScoreArray similar(5);
    REQUIRE(model.scorer().similar_items(2, similar));
    CHECK(similar.scores()[3] == Approx(1));
    CHECK(similar.scores()[4] == Approx(1));
    if (similarity == "cosine") CHECK(similar.scores()[0] == Approx(0.5));
  }
}

}  // namespace sparserec::testing
