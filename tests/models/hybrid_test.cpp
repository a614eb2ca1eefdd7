// content, hybrid-svd and blend.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "data/item_features.hpp"
#include "linalg/csr.hpp"
#include "linalg/dense.hpp"
#include "linalg/ridge.hpp"
#include "recommend/models/table.hpp"
#include "support/least_squares.hpp"
#include "support/samples.hpp"

namespace sparserec::testing {
namespace {

using Words = std::vector<std::string>;

Ratings described(const Dense& dense, const Words& texts, const Words& genres,
                  const std::string& text_field = "plot") {
  const Ratings plain = Ratings::from_csr(to_sparse(dense), {.scale = Scale{1, 5}});
  return Ratings(
      {.users = plain.users(),
       .items = plain.items(),
       .merged = plain.events(),
       .interpretation = plain.interpretation(),
       .metadata = {{{text_field, false, Texts(texts)}, {"genres", true, Texts(genres)}}}});
}

/// Nobody has rated the last three, and the last has no features.
Ratings films() {
  return described({{5, 5, 1, 0, 0, 0}, {0, 1, 5, 0, 0, 0}},
                   {"The Space Wars", "War", "Love Story", "Space Love", "Cooking", ""},
                   {"Sci-Fi|War", "war", "Romance", " SCI-FI |Romance", "Food", ""});
}

Dense features_of(std::string_view spec, const Ratings& ratings) {
  return to_dense(item_features(find_recipe(spec).settings(), ratings, {}));
}

double dot(const std::vector<double>& a, const std::vector<double>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

double cosine(const std::vector<double>& a, const std::vector<double>& b) {
  return dot(a, b) / std::sqrt(dot(a, a) * dot(b, b));
}

std::vector<double> centered(std::vector<double> a) {
  const double mean = std::accumulate(a.begin(), a.end(), 0.0) / a.size();
  for (double& value : a) value -= mean;
  return a;
}

Prediction score_of(const FittedModel& model, Index user, Index item) {
  QueryStorage storage;
  return model.score(model.query(user, storage), {&item, 1})[0];
}

double number_of(const FittedModel& model, const std::string& name) {
  return model.arrays().number("model/" + name);
}

/// User u likes most items of genre u mod 4, and nobody has rated the last eight items.
Ratings fans() {
  Dense dense = to_dense(random_sparse(80, 48, 0.7, 3));
  for (std::size_t user = 0; user < dense.size(); ++user) {
    for (std::size_t item = 0; item < 48; ++item) {
      dense[user][item] = dense[user][item] > 0 && item % 4 == user % 4 && item < 40 ? 5 : 0;
    }
  }
  return ratings_of(to_sparse(dense), {.scale = Scale{1, 5}});
}

void check_places_unrated_items(const std::string& spec) {
  const FittedModel model = fit_model(spec, fans());
  const std::vector<Index> unrated_items{40, 41, 42, 43, 44, 45, 46, 47};
  for (Index user = 0; user < 8; ++user) {
    QueryStorage storage;
    const ListRequest request{model.query(user, storage), {.only = unrated_items}};
    const std::vector<Ranked> list = model.recommend({&request, 1}, 2).front();
    for (const Ranked& entry : list) CHECK((entry.item % 4 == user % 4 && !entry.fallback));
  }
}

}  // namespace

TEST_CASE("labels are whole and caseless, words are stems, and fields can be chosen") {
  const Dense all = features_of("content", films());
  CHECK(all[0].size() == 9);  // space, war, love, story, cook; sci-fi, war, romance, food
  CHECK(dot(all[0], all[1]) == doctest::Approx(std::sqrt(0.5)));
  CHECK(dot(all[5], all[5]) == 0);
  const Dense titles = features_of("content", described({{5, 4}}, {"It", "IT"}, Words(2), "title"));
  CHECK(dot(titles[0], titles[1]) == doctest::Approx(1));
  const Dense genres = features_of("content:fields=[Genres]", films());
  CHECK(genres[0].size() == 4);
  CHECK(dot(genres[0], genres[3]) == doctest::Approx(0.5));
}

TEST_CASE("missing metadata and misspelt fields are named") {
  const Ratings bare = Ratings::from_csr(to_sparse({{5, 3}, {4, 0}}));
  for (const char* spec : {"content", "hybrid-svd", "blend:parts=[popular;content]"}) {
    check_error([&] { fit_model(spec, bare); }, ErrorCode::bad_data, {"items"});
  }
  check_error([] { fit_model("content:fields=genre", films()); }, ErrorCode::invalid_argument,
              {"'genre'", "genres"});
  CHECK(fit_model("blend", bare).recipe().settings().spec().find("content") == std::string::npos);
}

TEST_CASE("content compares the profile with each item, rated or not") {
  const Dense x = features_of("content", films());
  std::vector<double> profile(x[0].size());
  for (std::size_t t = 0; t < profile.size(); ++t) profile[t] = x[0][t] + x[1][t] - 0.5 * x[2][t];
  const auto score = [](const std::string& similarity) {
    return score_of(fit_model("content:dislike=0.5,similarity=" + similarity, films()), 0, 3).score;
  };
  CHECK(score("cosine") == doctest::Approx(cosine(profile, x[3])));
  CHECK(score("pearson") == doctest::Approx(cosine(centered(profile), centered(x[3]))));
  CHECK(score("euclidean") == doctest::Approx(1 / (1 + std::sqrt(2 - 2 * cosine(profile, x[3])))));

  const FittedModel model = fit_model("content", films());
  CHECK(score_of(model, 0, 4).fallback);
  CHECK(score_of(model, 0, 5).fallback);
  ScoreArray similar(6);
  REQUIRE(model.scorer().similar_items(3, similar));
  CHECK(similar.scores()[2] == doctest::Approx(dot(x[2], x[3])));
  CHECK(std::isnan(similar.scores()[1]));
}

TEST_CASE("ridge regression equals a dense solve") {
  const SparseMatrix x = random_sparse(30, 12, 0.3, 1);
  const Dense columns = to_dense(transpose(x, {}));
  const Dense targets = to_dense(random_sparse(3, 30, 0.8, 2));
  Matrix y(30, 3);
  for (std::size_t i = 0; i < 90; ++i) y(i % 30, i / 30) = targets[i / 30][i % 30];
  const Matrix found = ridge_regression(SparseOperator(x, Context()), y, 5, {});
  for (std::size_t k = 0; k < 3; ++k) {
    std::vector<double> gram(144);
    std::vector<double> solution(12);
    for (std::size_t a = 0; a < 12; ++a) {
      for (std::size_t b = 0; b < 12; ++b) gram[12 * a + b] = dot(columns[a], columns[b]);
      gram[13 * a] += 5;
      solution[a] = dot(columns[a], targets[k]);
    }
    solution = plain_solve(gram, solution);
    for (std::size_t a = 0; a < 12; ++a) CHECK(std::abs(found(a, k) - solution[a]) < 1e-3);
  }
}

#if SPARSEREC_CHOLMOD
TEST_CASE("hybrid-svd equals the dense formula") {
  // Each item shares its one feature with two others, so S is 1 on its diagonal and alpha / 2
  // there.
  Dense liked = to_dense(random_sparse(9, 12, 0.6, 4));
  for (auto& row : liked) std::ranges::replace_if(row, [](double value) { return value > 0; }, 5.0);
  Words genres;
  for (int item = 0; item < 12; ++item) genres.push_back(std::to_string(item % 4));
  Dense r = liked;
  for (auto& row : r) std::ranges::replace(row, 5.0, 1.0);
  Dense rs = r;
  std::vector<double> gram(81);
  for (std::size_t u = 0; u < 9; ++u) {
    for (std::size_t i = 0; i < 12; ++i)
      rs[u][i] += 0.4 * (r[u][(i + 4) % 12] + r[u][(i + 8) % 12]);
    for (std::size_t v = 0; v < 9; ++v) gram[9 * u + v] = dot(rs[u], r[v]);
  }
  // With R S Rᵀ = U Σ² Uᵀ, the scores of the training users are U Uᵀ R.
  symmetric_eigen(gram, 9);
  const FittedModel model = fit_model("hybrid-svd:rank=3,alpha=0.8,scaling=0,learn=all",
                                      described(liked, Words(12), genres));
  for (Index item = 0; item < 12; ++item) {
    double expected = 0;
    for (std::size_t k = 0; k < 3; ++k) {
      for (std::size_t v = 0; v < 9; ++v)
        expected += gram[9 * k + 2] * gram[9 * k + v] * r[v][item];
    }
    CHECK(std::abs(score_of(model, 2, item).score - expected) < 2e-3);
  }
}

TEST_CASE("hybrid-svd places unrated items by their features") {
  check_places_unrated_items("hybrid-svd:rank=4");
  CHECK(std::isfinite(score_of(fit_model("hybrid-svd", films()), 0, 5).score));
}
#else
TEST_CASE("hybrid-svd says how to get CHOLMOD") {
  check_error([] { fit_model("hybrid-svd", films()); }, ErrorCode::unsupported, {"CHOLMOD"});
}
#endif

TEST_CASE("a blend leaves unrated items to the parts that can score them") {
  check_places_unrated_items("blend:parts=[pure-svd:rank=4;content]");
  check_places_unrated_items("blend:parts=[popular;blend:parts=[item-knn;content]]");
  CHECK(score_of(fit_model("blend:parts=[pure-svd;item-knn]", fans()), 0, 40).fallback);
}

TEST_CASE("a blend weighs its parts by what they are good for") {
  const FittedModel lists = fit_model("blend:parts=[popular;pure-svd:rank=4]", fans());
  CHECK(number_of(lists, "2-pure-svd.list_weight") >= 0.5);
  CHECK(!lists.predicts_ratings());

  const FittedModel mixed = fit_model("blend:parts=[als;popular]", sample_ratings());
  CHECK(number_of(mixed, "1-als.rating_weight") > 0.5);
  CHECK(number_of(mixed, "2-popular.rating_weight") == 0);
}

TEST_CASE("a blend of one part keeps its order") {
  const auto own = list_for(fit_model("pure-svd", sample_ratings()), 5, 10);
  const auto blended = list_for(fit_model("blend:parts=[pure-svd]", sample_ratings()), 5, 10);
  CHECK(std::ranges::equal(own, blended, {}, &Ranked::item, &Ranked::item));
  CHECK(blended[0].score == 1);
}

TEST_CASE("a blend passes on its parts' settings, needs and faults") {
  const FittedModel model = fit_model("blend:parts=[user-knn:neighbors=7]", sample_ratings());
  CHECK(model.recipe().settings().spec().find("neighbors=7,") != std::string::npos);
  CHECK(model.scorer().needs_histories());
  check_error([] { fit_model("blend:parts=[]", films()); }, ErrorCode::invalid_argument, {"parts"});
  check_error([] { fit_model("blend:parts=[eas]", films()); }, ErrorCode::invalid_argument,
              {"ease"});
  const TrainingData data(sample_ratings(), {}, {});
  Recipe ease = find_recipe("ease");
  Recipe twice = find_recipe("blend:parts=[ease;ease]");
  ease.resolve(data);
  twice.resolve(data);
  CHECK(twice.memory(data) >= 2 * ease.memory(data));
}

}  // namespace sparserec::testing
