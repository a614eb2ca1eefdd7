// One bot, or one item that everyone has, must not make a default quadratic.

#include <algorithm>
#include <cmath>
#include <string>

#include "linalg/csr.hpp"
#include "recommend/models/table.hpp"
#include "similarity/caps.hpp"
#include "sparserec/similarity.hpp"
#include "support/samples.hpp"

namespace sparserec::testing {
namespace {

constexpr Index ordinary = 500;
constexpr Index huge = 12'000;

/// Rows of three among the first 60 columns, and a last row that has every column.
SparseMatrix with_full_row() {
  SparseMatrix matrix{ordinary + 1, huge};
  for (Index row = 0; row < ordinary; ++row) {
    matrix.indices.insert(matrix.indices.end(), {row % 7, 7 + row % 23, 30 + row % 30});
    matrix.offsets.push_back(matrix.entries());
  }
  for (Index column = 0; column < huge; ++column) matrix.indices.push_back(column);
  matrix.offsets.push_back(matrix.entries());
  for (Offset at = 0; at < matrix.entries(); ++at) matrix.values.push_back(1.0F + at * at % 5);
  return matrix;
}

Context listening(std::string& notices, int threads = 1) {
  return {.threads = threads,
          .notice = [&](const Message& message) { notices += message.marked(); }};
}

std::size_t cap_of(std::size_t rows, Index size, const std::vector<Index>& others) {
  std::vector<Index> sizes(rows, size);
  sizes.insert(sizes.begin(), others.begin(), others.end());
  return outlier_cap(sizes);
}

}  // namespace

TEST_CASE("only a few rows that outweigh the shorter ones bring a cap") {
  CHECK(cap_of(10'000, 10, {200'000}) == 1000);
  CHECK(cap_of(10'000, 10, {200'000, 3000}) == 3000);
  CHECK(cap_of(200'000, 10, {200'000, 200'000, 200'000, 200'000, 200'000, 1'000'000}) == 1414);
  CHECK(cap_of(20'000, 10, std::vector<Index>(45, 20'000)) == 1000);
  CHECK(cap_of(20'000, 10, {14'000, 19'000, 27'000, 38'000, 50'000}) == 1000);
  CHECK(cap_of(100, 70'000, {}) == 0);                // All are long.
  CHECK(cap_of(10, 10, {10'000}) == 0);               // Cheap in any case.
  CHECK(cap_of(100'000, 10, {15'000}) == 0);          // Within 20 √N.
  CHECK(cap_of(100, 10'000, {40'000, 50'000}) == 0);  // The others cost more.
  CHECK(cap_of(0, 0, {}) == 0);
}

TEST_CASE("a cap samples the long rows, and leaves the others") {
  const SparseMatrix whole = with_full_row();
  const SparseMatrix capped = cap_rows(whole, 1000);
  for (Index row = 0; row < ordinary; ++row) {
    CHECK(std::ranges::equal(capped.row(row).indices, whole.row(row).indices));
    CHECK(std::ranges::equal(capped.row(row).values, whole.row(row).values));
  }
  const SparseRow sample = capped.row(ordinary);
  REQUIRE(sample.size() == 1000);
  CHECK(std::ranges::is_sorted(sample.indices));
  CHECK(sample.indices[500] == doctest::Approx(huge / 2.0).epsilon(0.1));
  for (std::size_t j = 0; j < sample.size(); ++j)
    CHECK(sample.values[j] == whole.row(ordinary).values[sample.indices[j]]);
}

TEST_CASE("a bot's items are paired only within a sample, with a notice") {
  const Ratings ratings = ratings_of(with_full_row());
  const SparseMatrix sampled = cap_rows(with_full_row(), 1000);
  const std::pair<const char*, const char*> cases[] = {
      {"item-knn:learn=all", "list_neighbors"},
      {"item-knn:center=raw", "neighbors"},
      {"rp3beta:learn=all", "weights"},
      {"rules:min_support=1,learn=all", "rules"},
      {"bayes-net:min_support=1,learn=all", "neighbors"},
      {"slope-one", "differences"},
      {"classic-knn", "neighbors"}};
  for (const auto& each : cases) {
    const std::string spec = each.first;
    CAPTURE(spec);
    std::string notices;
    const auto pairs_of = [&](const FittedModel& model) {
      return copy_of(model.arrays().folder("model").sparse(each.second, huge, huge), {});
    };
    const SparseMatrix pairs = pairs_of(fit_model(spec, ratings, listening(notices)));
    CHECK(notices.find("samples 1000 items") != std::string::npos);
    CHECK(notices.find("'500', with 12000") != std::string::npos);
    std::size_t inside = 0;
    std::size_t outside = 0;
    for (Index item = 60; item < huge; ++item)
      (find_entry(sampled.row(ordinary), item) ? inside : outside) += pairs.row(item).size();
    CHECK(inside > 0);
    CHECK(outside == 0);
    const SparseMatrix again = pairs_of(fit_model(spec, ratings, {.threads = 3}));
    CHECK((again.indices == pairs.indices && again.values == pairs.values));
  }
}

TEST_CASE("the cap can be lifted, and ordinary data has none") {
  std::string notices;
  const FittedModel model = fit_model("rp3beta:max_history=0,stored=1,learn=all",
                                      ratings_of(with_full_row()), listening(notices));
  CHECK(model.arrays().folder("model").sparse("weights", huge, huge).entries() == huge);
  CHECK(fit_model("user-knn", sample_ratings(), listening(notices))
            .recipe()
            .settings()
            .text("max_raters") == "0");
  CHECK(notices.empty());
}

TEST_CASE("user-knn reaches only a sample of users through a universal item") {
  const Ratings ratings =
      ratings_of(transpose(with_full_row(), {}), {.feedback = Feedback::implicit});
  const auto reached = [&](const std::string& spec, std::string& notices) {
    const FittedModel model = fit_model(spec, ratings, listening(notices));
    QueryStorage storage;
    ScoreArray scores(huge);
    model.scorer().similar_users(model.query(huge - 1, storage), scores);
    return std::ranges::count_if(scores.scores(), [](float score) { return score > 0; });
  };
  std::string notices;
  CHECK(reached("user-knn:neighbors=20000,max_raters=0", notices) == huge - 1);
  CHECK(notices.empty());
  CHECK(reached("user-knn:neighbors=20000", notices) == doctest::Approx(1000).epsilon(0.002));
  CHECK(notices.find("user-knn:max_raters=0") != std::string::npos);
}

TEST_CASE("all_neighbors caps a bot too") {
  std::string notices;
  const SimilarityOptions options{.measure = "cosine:min_overlap=1", .count = 1};
  const Ratings ratings = ratings_of(with_full_row());
  CHECK(all_neighbors(ratings, options, listening(notices)).entries() <= 1060);
  CHECK(notices.find("max_links=0") != std::string::npos);
  SimilarityOptions whole = options;
  whole.max_links = 0;
  CHECK(all_neighbors(ratings, whole).entries() == huge);
}

}  // namespace sparserec::testing
