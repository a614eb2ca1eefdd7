#include "sparserec/model.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "io/container.hpp"
#include "recommend/models/table.hpp"
#include "sparserec/learnt.hpp"
#include "support/samples.hpp"

namespace sparserec::testing {
namespace {

using Names = std::vector<std::string>;
using Shortfall = Recommendations::Shortfall;

const Ratings& few_ratings() {
  static const Ratings ratings = ratings_of(random_sparse(30, 24, 0.4, 1));
  return ratings;
}

/// Items 0 to 3 are liked by 4, 3, 2 and 1 users. User 0 has rated them all.
Ratings staircase(const ValueOptions& options = {.scale = Scale{1, 5}}) {
  return ratings_of(to_sparse({{5, 5, 4, 4}, {5, 4, 5, 0}, {4, 5, 0, 0}, {5, 0, 0, 0}}), options);
}

Names items_of(const Recommendations& list) {
  Names items;
  for (const Recommendation& pick : list) items.push_back(pick.item);
  return items;
}

void check_same_answers(const Model& a, const Model& b, const History& history) {
  const ListOptions all{.count = 100, .explain = true};
  const Names items{"0", "7", "unknown"};
  CHECK(a.recommend(history, all) == b.recommend(history, all));
  CHECK(a.score(history, items) == b.score(history, items));
  if (a.predicts_ratings()) CHECK(a.predict(history, items) == b.predict(history, items));
}

}  // namespace

TEST_CASE("every model answers alike once saved, with or without its users") {
  const Scratch scratch;
  const std::filesystem::path path = scratch.path() / "model";
  const History history{{"1", 5}, {"4", 2}, {"9"}};
  for (const ModelDefinition& definition : all_models()) {
    if (!is_available(definition)) continue;
    CAPTURE(definition.name);
    const Ratings ratings = suited_to(definition, few_ratings());
    const Model model = fit(definition.name, ratings, {.threads = 1});
    fit(definition.name, ratings, {.threads = 2}).save(path);
    const std::string bytes = read_file(path);
    model.save(path);
    CHECK((read_file(path) == bytes));

    const Model loaded = Model::load(path);
    CHECK(loaded.spec() == model.spec());
    check_same_answers(loaded, model, history);
    Index next = 0;
    loaded.recommend_all([&](std::string_view user, const Recommendations& list) {
      CHECK(user == model.users()[next++]);
      CHECK(list == model.recommend(user));
    });
    CHECK(next == 30);
    for (const Recommendation& pick : loaded.recommend("2")) {
      if (!pick.fallback) CHECK(loaded.score("2", pick.item) == Prediction{pick.score, false});
    }

    if (model.fitted().scorer().needs_histories()) {
      check_error([&] { model.save(path, {.histories = false}); }, ErrorCode::unsupported);
      continue;
    }
    model.save(path, {.histories = false});
    const Model anonymous = Model::load(path);
    check_same_answers(anonymous, model, history);
    CHECK(anonymous.recommend("2").basis == Recommendations::Basis::unknown_user);
    for (const StoredArray& array : stored_arrays(anonymous)) {
      CHECK(array.name.find("/user.") == std::string::npos);
      CHECK(!array.name.starts_with("user."));
    }
  }
}

TEST_CASE("a file with a wrong SPEC or a wrong array is bad data") {
  const Scratch scratch;
  const Arrays good = fit("pure-svd", few_ratings()).fitted().arrays();
  const auto check_refused = [&](const std::string& name, std::string_view text) {
    Arrays arrays = good;
    arrays.put_text(name, text);
    save_container(scratch.path() / "bad", "model", arrays, {});
    check_error([&] { Model::load(scratch.path() / "bad"); }, ErrorCode::bad_data, {"bad"});
  };
  check_refused("spec", "no-such-model");
  check_refused("spec", "pure-svd:rank=-1");
  check_refused("spec", "item-knn");
  check_refused("model/item.factors.values", "short");
  check_refused("item.ids.bytes", "x");
}

TEST_CASE("lists obey their filters, and say why they are short") {
  const Model model = fit("popular", staircase());
  const Names sold_out{"1", "never stocked"};
  CHECK(items_of(model.recommend("3", {.count = 10, .exclude = sold_out})) == Names{"2", "3"});
  CHECK(items_of(model.recommend("3", {.only = Names{"3", "0", "3", "1"}})) == Names{"1", "3"});
  CHECK(items_of(model.recommend("3", {.count = 2, .keep_seen = true})) == Names{"0", "1"});
  CHECK(model.recommend("3")[0].title == "Film 1");

  CHECK(model.recommend("0").empty());
  CHECK(model.recommend("0").shortfall == Shortfall::seen);
  CHECK(model.recommend("0", {.keep_seen = true}).shortfall == Shortfall::catalogue);
  CHECK(model.recommend("3", {.count = 3}).shortfall == Shortfall::none);
  CHECK(model.recommend("3", {.only = Names{}}).shortfall == Shortfall::filters);

  const Recommendations stranger = model.recommend("alice", {.exclude = sold_out});
  CHECK(items_of(stranger) == Names{"0", "2", "3"});
  CHECK(std::ranges::all_of(stranger, &Recommendation::fallback));
}

TEST_CASE("a history is read as the training data would be") {
  const Model model = fit("baseline", staircase());
  const Names items{"3"};
  const auto predict = [&](const History& history) { return model.predict(history, items)[0]; };
  CHECK(predict({{"1", 1}, {"0", 2}, {"1", 3}}) == predict({{"0", 2}, {"1", 3}}));
  CHECK(predict({{"1", 1}, {"0", 2}}) != predict({{"0", 2}, {"1", 3}}));
  CHECK(predict({{"0", 1}, {"1"}}) == predict({{"0", 1}, {"1", 5}}));
  CHECK(predict({{"0", 1}, {"1", unrated}}) == predict({{"0", 1}}));
  CHECK(predict({}).fallback);
  check_error([&] { predict({{"0", 9}}); }, ErrorCode::bad_data, {"'0'", "1 to 5"});
  check_error([&] { predict({{"0", INFINITY}}); }, ErrorCode::bad_data);

  const Recommendations list = model.recommend(History{{"dune", 5}, {"solaris", 4}});
  CHECK(list.unknown_items == Names{"dune", "solaris"});
  CHECK(list.basis == Recommendations::Basis::no_evidence);

  const Model plays = fit("popular", staircase({.feedback = Feedback::implicit}));
  QueryStorage storage;
  storage.add(2, 2, {});
  storage.add(1, 1, {});
  storage.add(2, 1, {});
  CHECK(std::ranges::equal(storage.make(plays.interpretation()).seen.values,
                           std::vector<float>{1, 3}));
  check_error([&] { plays.recommend(History{{"2", -1}}); }, ErrorCode::bad_data, {"count"});
}

TEST_CASE("a loaded model is safe from its file, and a mapped one gives the same answers") {
  const Scratch scratch;
  const auto path = scratch.path() / "live";
  const Model fitted = fit("item-knn", few_ratings());
  fitted.save(path);
  CHECK(Model::map(path).recommend("5") == fitted.recommend("5"));
  const Model loaded = Model::load(path);
  scratch.write("live", "shorter, and no model");
  CHECK(loaded.recommend("5") == fitted.recommend("5"));
  check_error([&] { fitted.save(path); }, ErrorCode::invalid_argument, {"force"});
  fitted.save(path, {}, {.force = true});
}

TEST_CASE("a filter refuses an id that only misspells a known one") {
  const Model model = fit("popular", few_ratings());
  check_error([&] { model.recommend("5", {.exclude = {"1.0"}}); }, ErrorCode::bad_data,
              {"'1.0'", "'1'"});
  check_error([&] { model.recommend("5", {.only = Names{"2\r"}}); }, ErrorCode::bad_data, {"'2'"});
  CHECK(model.recommend("5", {.exclude = {"new"}}) == model.recommend("5"));
}

TEST_CASE("batches equal their single calls, in order") {
  const Model model = fit("item-knn", few_ratings());
  const std::vector<Pair> pairs{{"5", "1"}, {"x", "1"}, {"2", "y"}, {"5", "3"}, {"5", "1"}};
  const std::vector<Prediction> ratings = model.predict(pairs, {.threads = 3});
  const std::vector<Prediction> scores = model.score(pairs);
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    CHECK(ratings[i] == model.predict(pairs[i].user, pairs[i].item));
    CHECK(scores[i] == model.score(pairs[i].user, pairs[i].item));
    CHECK(ratings[i].fallback == (i == 1 || i == 2));
  }
  Names users;
  std::vector<History> histories;
  for (int i = 0; i < 300; ++i) {
    users.push_back(std::to_string(i * 7 % 31));
    histories.push_back({{users.back()}});
  }
  const auto of_users = model.recommend_batch(users, {}, {.threads = 3});
  const auto of_histories = model.recommend_batch(histories, {}, {.threads = 3});
  for (std::size_t i = 0; i < users.size(); ++i) {
    CHECK(of_users[i] == model.recommend(users[i]));
    CHECK(of_histories[i] == model.recommend(histories[i]));
  }
  check_error([] { fit("popular", staircase()).predict("0", "0"); }, ErrorCode::unsupported);
}

TEST_CASE("similar items are the nearest by the cosine of the exported factors") {
  const Model model = fit("pure-svd:rank=3", few_ratings());
  const Learnt tables = learnt(model);
  const LearntRows& factors = *std::ranges::find(tables.rows, "item.factors", &LearntRows::name);
  const auto dot = [&](Index a, Index b) {
    double sum = 0;
    for (std::size_t k = 0; k < factors.columns; ++k) sum += factors.row(a)[k] * factors.row(b)[k];
    return sum;
  };
  std::multiset<double, std::greater<>> cosines;
  for (Index i = 1; i < 24; ++i) cosines.insert(dot(0, i) / std::sqrt(dot(0, 0) * dot(i, i)));
  const std::vector<Similar> similar = model.similar_items("0", 5);
  REQUIRE(similar.size() == 5);
  auto expected = cosines.begin();
  for (const Similar& other : similar) CHECK(other.score == doctest::Approx(*expected++));

  CHECK(model.similar_users("0", 100).size() == 29);
  check_error([&] { model.similar_items("x"); }, ErrorCode::bad_data, {"item 'x'"});
  check_error([] { fit("popular", staircase()).similar_users("0"); }, ErrorCode::unsupported);
}

}  // namespace sparserec::testing
