// What `half_life` promises in every model that has it, and what auto promises on a log.

#include <algorithm>
#include <cmath>

#include "base/loops.hpp"
#include "base/random.hpp"
#include "recommend/batch.hpp"
#include "recommend/models/table.hpp"
#include "sparserec/generate.hpp"
#include "support/least_squares.hpp"
#include "support/samples.hpp"

namespace sparserec::testing {
namespace {

constexpr Time day = 86'400;
constexpr Time first_day = 19'000 * day;

/// 48 items in 4 genres. Each user has 8 of one genre in the first days, and 4 of the next genre
/// 100 days later, unless they are among the many who keep to one.
Ratings changing_tastes() {
  Random random(1, "tastes");
  std::vector<Triple<std::int64_t>> rows;
  for (std::int64_t user = 0; user < 240; ++user) {
    std::vector<Index> places = consecutive(12);
    random.shuffle(std::span(places));
    for (std::int64_t n = 0; n < 12; ++n) {
      const bool is_late = n >= 8 || (user >= 8 && user % 8 < 4);
      const std::int64_t genre = (user + (user < 8 && is_late ? 1 : 0)) % 4;
      if (user >= 8 && n >= 7) break;
      rows.push_back({user, 4 * places[n] + genre, 1,
                      first_day + (is_late ? 100 * day : 0) + random.below(3 * day)});
    }
  }
  Ratings::Contents contents = Ratings::from_triples(rows).contents();
  contents.metadata = ratings_of(random_sparse(1, 48, 1, 1)).metadata();
  return Ratings(std::move(contents));
}

std::vector<Ranked> list_of(const FittedModel& model, Query query, std::size_t count) {
  const ListRequest request{
      query, {.seen = query.keeps_seen ? std::span<const Index>() : query.seen.indices}};
  return model.recommend({&request, 1}, count).front();
}

void check_explanations(const FittedModel& model, const Query& query) {
  for (const Ranked& entry : list_of(model, query, 5)) {
    const std::optional<Explanation> explanation = model.scorer().explain(query, entry.item);
    if (!explanation || entry.fallback) continue;
    double sum = explanation->base;
    for (const Explanation::Term& term : explanation->terms) sum += term.contribution;
    CHECK(sum == doctest::Approx(entry.score).epsilon(1e-4));
  }
}

}  // namespace

TEST_CASE("under decay a list follows what a user has had lately") {
  const Ratings ratings = changing_tastes();
  for (const ModelDefinition& definition : all_models()) {
    if (!definition.decays || definition.needs_order || !is_available(definition)) continue;
    CAPTURE(definition.name);
    const FittedModel fading = fit_model(definition.name + ":half_life=20", ratings);
    const FittedModel plain = fit_model(definition.name, ratings);
    std::array<int, 2> of_new_genre{};
    for (Index user = 0; user < 8; ++user) {
      QueryStorage storage;
      Query query = fading.query(user, storage);
      of_new_genre[0] += list_of(plain, query, 1)[0].item % 4 == (user + 1) % 4;
      for (const bool is_known : {true, false}) {
        if (!is_known) query.user.reset();
        of_new_genre[1] += list_of(fading, query, 1)[0].item % 4 == (user + 1) % 4;
        check_explanations(fading, query);
      }
    }
    CHECK(of_new_genre[0] <= 4);
    CHECK(of_new_genre[1] >= 15);
    check_error(
        [&] {
          fit_model(definition.name + ":half_life=20", ratings_of(random_sparse(9, 9, 0.5, 1)));
        },
        ErrorCode::bad_data, {"half_life", "times"});
  }
}

TEST_CASE("ease under decay regresses the weighted entries, on the items that it keeps") {
  const Ratings ratings = changing_tastes();
  const SparseView matrix = ratings.matrix();
  const double end = std::ranges::max(ratings.times());
  Matrix x(matrix.rows, 48);
  for_each_entry(matrix, {}, [&](Index user, Offset at) {
    x(user, matrix.indices[at]) = std::pow(0.5, (end - ratings.times()[at]) / (50 * day));
  });
  std::vector<double> sums(48);
  for_each_entry(matrix, {.threads = 1}, [&](Index user, Offset at) {
    sums[matrix.indices[at]] += x(user, matrix.indices[at]);
  });
  const std::vector<Index> order = descending_order(sums);
  for (Index user = 0; user < matrix.rows; ++user) {
    for (const Index dropped : std::span(order).subspan(30)) x(user, dropped) = 0;
  }

  const FittedModel model = fit_model("ease:reg=2,half_life=50,max_items=30", ratings);
  const Arrays arrays = model.arrays().folder("model");
  const std::span<const Index> kept = arrays.vector<Index>("items", 30);
  std::vector<float> targets(matrix.rows);
  for (Index user = 0; user < matrix.rows; ++user) std::swap(targets[user], x(user, kept[7]));
  const std::vector<double> b =
      plain_ridge({x, consecutive(matrix.rows), targets}, std::vector<float>(48, 2));
  for (std::size_t j = 0; j < kept.size(); ++j)
    CHECK(arrays.matrix("weights", 30)(j, 7) == doctest::Approx(b[kept[j]]).epsilon(1e-4));
}

TEST_CASE(
    "on a log, auto's lists are exact and explained, for either task and at any thread count") {
  const Ratings log =
      generate_ratings({.ratings = 6000, .users = 300, .items = 900, .is_log = true});
  // rp3beta reaches few items, so most stand on their prior alone.
  for (const char* spec :
       {"auto", "auto:parts=[rp3beta:stored=3;bpr:epochs=2]", "auto:parts=[rp3beta:stored=3]"}) {
    const FittedModel model = fit_model(spec, log, {.threads = 1});
    const FittedModel again = fit_model(model.recipe().settings().spec(), log, {.threads = 5});
    for (Index user = 0; user < 40; ++user) {
      QueryStorage storage;
      Query query = model.query(user, storage);
      query.keeps_seen = user % 2 == 0;
      const std::vector<Ranked> all = list_of(model, query, log.items().size());
      CHECK(std::ranges::equal(list_of(model, query, 10), std::span(all).first(10)));
      CHECK(list_of(again, query, log.items().size()) == all);
      check_explanations(model, query);
    }
  }
}

}  // namespace sparserec::testing
