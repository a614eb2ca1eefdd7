#include <cmath>

#include "sparserec/model.hpp"
#include "support/samples.hpp"

namespace sparserec::testing {
namespace {

struct Answers {
  explicit Answers(std::size_t places) : indices(places), scores(places), fallbacks(places) {}
  Results results() { return {indices, scores, fallbacks}; }

  std::vector<Index> indices;
  std::vector<float> scores;
  std::vector<std::uint8_t> fallbacks;
};

std::string name_of(const Ids& ids, Index index) {
  return index == no_index ? "?" : std::string(ids[index]);
}

void check_list(const Model& model, const Answers& answers, std::size_t query, std::size_t count,
                const Recommendations& list) {
  for (std::size_t i = 0, at = query * count; i < count; ++i, ++at) {
    if (i >= list.size()) {
      CHECK((answers.indices[at] == no_index && std::isnan(answers.scores[at])));
      continue;
    }
    CHECK(Recommendation{name_of(model.items(), answers.indices[at]), answers.scores[at],
                         answers.fallbacks[at] != 0, list[i].title} == list[i]);
  }
}

}  // namespace

TEST_CASE("lists by index are the lists by id") {
  const std::vector<Index> users{5, no_index, 0, 5, 199};
  const std::vector<Index> only{40, 3, 3, 17, no_index, 8, 90};
  const std::vector<Index> exclude{17};
  for (const char* spec : {"ease", "als:rank=4", "item-knn"}) {
    const Model model = fit(spec, sample_ratings());
    for (const bool is_filtered : {false, true}) {
      BatchOptions options{.count = 6};
      ListOptions named{.count = 6};
      if (is_filtered) {
        options = {6, only, exclude, true};
        named = {6, std::vector<std::string>(), {name_of(model.items(), 17)}, true};
        for (const Index item : only) named.only->push_back(name_of(model.items(), item));
      }
      Answers known(6 * users.size());
      Answers fresh(6 * users.size());
      model.recommend_into(known.results(), {users}, options, {.threads = 3});
      model.recommend_into(fresh.results(), {users, sample_ratings().events()}, options);
      for (std::size_t q = 0; q < users.size(); ++q) {
        const std::string user = name_of(model.users(), users[q]);
        check_list(model, known, q, 6, model.recommend(user, named));
        check_list(model, fresh, q, 6,
                   model.recommend(users[q] == no_index ? History() : model.history(user), named));
      }
    }
  }
}

TEST_CASE("histories by index may lack values, and hold repeats and unknown items") {
  const Model model = fit("ease", sample_ratings());
  const std::vector<Offset> offsets{0, 4, 4};
  const std::vector<Index> items{7, no_index, 2, 7};
  Answers answers(2 * 3);
  model.recommend_into(answers.results(), {.histories = Events{{2, 0, offsets, items}}},
                       {.count = 3});
  check_list(model, answers, 0, 3,
             model.recommend(History{{name_of(model.items(), 7)}, {name_of(model.items(), 2)}},
                             {.count = 3}));
  check_list(model, answers, 1, 3, model.recommend(History(), {.count = 3}));
}

TEST_CASE("pairs by index are the pairs by id, each at its own time") {
  constexpr Time then = 1'000'000;
  std::vector<Triple<std::int64_t>> triples;
  triples.reserve(400);
  for (int i = 0; i < 400; ++i)
    triples.push_back({i / 20, i % 20, static_cast<float>(i % 2 * 3 + i % 3), then * (1 + i % 2)});
  const Model model = fit("bayes:epochs=4,dates=true", Ratings::from_triples(triples));
  const std::vector<Index> users{0, 9, 0, no_index, 0, 0};
  const std::vector<Index> items{4, 4, 4, 1, no_index, 2};
  const std::vector<Time> times{then, 0, 0, 0, 0, then};
  Answers ratings(users.size());
  std::vector<float> scores(users.size());
  model.predict_into(ratings.results(), {users}, items, times);
  model.score_into({.scores = scores}, {users}, items);
  for (std::size_t p = 0; p < users.size(); ++p) {
    const std::string user = name_of(model.users(), users[p]);
    const std::string item = name_of(model.items(), items[p]);
    CHECK(Prediction{ratings.scores[p], ratings.fallbacks[p] != 0} ==
          model.predict(user, item, times[p]));
    CHECK(scores[p] == model.score(user, item).score);
  }
  CHECK(ratings.scores[0] != ratings.scores[2]);

  const std::vector<Pair> pairs{{"0", "4"}, {"0", "4", then}, {"0", "4"}, {"0", "2", then}};
  const std::vector<Prediction> predictions = model.predict(pairs);
  for (std::size_t p = 0; p < pairs.size(); ++p) {
    CHECK(predictions[p] == model.predict(pairs[p].user, pairs[p].item, pairs[p].time));
  }
  CHECK(predictions[0].score != predictions[1].score);
}

TEST_CASE("neighbours by index are the neighbours by id") {
  const Model model = fit("pure-svd:rank=5", sample_ratings());
  const std::vector<Index> asked{3, 50, no_index};
  Answers items(3 * 4);
  Answers users(3 * 4);
  model.similar_items_into(items.results(), asked, {.count = 4});
  model.similar_users_into(users.results(), asked, 4);
  for (std::size_t at = 0; at < 8; ++at) {
    const Similar item = model.similar_items(model.items()[asked[at / 4]], 4).at(at % 4);
    CHECK(item == Similar{name_of(model.items(), items.indices[at]), items.scores[at], item.title});
    CHECK(model.similar_users(model.users()[asked[at / 4]], 4).at(at % 4) ==
          Similar{name_of(model.users(), users.indices[at]), users.scores[at]});
  }
  CHECK(items.indices[8] == no_index);
  CHECK(users.indices[8] == no_index);
}

TEST_CASE("a row of histories may follow a known user's events") {
  const Model model = fit("pure-svd:rank=5", sample_ratings());
  const std::vector<Index> users{5, no_index};
  const ItemFilter filter = model.compile({.where = {"genres=genre1"}});
  Answers answers(2);
  model.recommend_into(
      answers.results(),
      {.histories = Events::owning({2, 120, {0, 1, 2}, {9, 9}, {4, 4}}, {}), .known_users = users},
      {.count = 1, .filter = filter});
  CHECK(answers.scores[0] == model.recommend_with("5", {{"9", 4}}, {.filter = filter})[0].score);
  CHECK(answers.scores[1] == model.recommend(History{{"9", 4}}, {.filter = filter})[0].score);
}

TEST_CASE("a batch is checked before anything is written") {
  const Model model = fit("als:rank=2", sample_ratings());
  const std::vector<Index> one{1};
  const std::vector<Index> far{5000};
  const std::vector<Offset> offsets{0, 1};
  Answers answers(10);
  const auto refuse = [&](const Queries& queries, const BatchOptions& options,
                          std::string_view word) {
    check_error([&] { model.recommend_into(answers.results(), queries, options); },
                ErrorCode::invalid_argument, {word});
  };
  refuse({far}, {}, "200 users");
  refuse({one}, {.exclude = far}, "items");
  refuse({one}, {.count = 11}, "11 places");
  refuse({one, Events{{1, 0, offsets, one}}}, {}, "1 histories");
  refuse({.histories = Events{{1, 0, offsets, far}}}, {}, "items");
  refuse({.histories = Events{{1, 0, offsets}}}, {}, "offsets");
  check_error([&] { model.recommend_into({}, {one}); }, ErrorCode::invalid_argument, {"10 places"});
  check_error([&] { model.predict_into(answers.results(), {one}, {}); },
              ErrorCode::invalid_argument, {"as many items"});
  CHECK(answers.scores == std::vector<float>(10));

  const std::vector<float> off_scale{9};
  check_error(
      [&] {
        model.recommend_into(answers.results(),
                             {.histories = Events{{1, 0, offsets, one, off_scale}}});
      },
      ErrorCode::bad_data, {"scale"});
}

}  // namespace sparserec::testing
