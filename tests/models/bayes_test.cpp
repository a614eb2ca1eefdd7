#include <cmath>
#include <string>

#include "base/random.hpp"
#include "recommend/fitted_model.hpp"
#include "sparserec/model.hpp"
#include "support/samples.hpp"

namespace sparserec::testing {
namespace {

using Truth = FunctionRef<double(Index user, Index item)>;

constexpr Index users = 120;
constexpr Index items = 80;
constexpr Time day = 86400;

/// Each cell of the truth that `is_seen`, with noise of deviation 0.3.
Ratings::Contents observe(Truth truth, FunctionRef<bool(Index, Index)> is_seen) {
  Random random(1, "noise");
  Dense dense(users, std::vector<double>(items));
  for (Index user = 0; user < users; ++user) {
    for (Index item = 0; item < items; ++item) {
      if (is_seen(user, item)) dense[user][item] = truth(user, item) + 0.3 * random.normal();
    }
  }
  return Ratings::from_csr(to_sparse(dense), {.scale = Scale{-20, 20}, .liked = 4}).contents();
}

constexpr auto by_chance = [](Index user, Index item) {
  return Random(1, "seen").at(user).at(item).uniform() < 0.4;
};

/// The RMSE against the truth, over the items from `first_item` on.
double distance(
    const Model& model, Truth truth, Index first_item = 0,
    FunctionRef<std::optional<Time>(Index)> time = [](Index) { return std::nullopt; }) {
  double squares = 0;
  for (Index user = 0; user < users; user += 4) {
    for (Index item = first_item; item < items; ++item) {
      const Prediction found =
          model.predict(std::to_string(user), std::to_string(item), time(item));
      squares += std::pow(found.score - truth(user, item), 2);
    }
  }
  return std::sqrt(4 * squares / users / (items - first_item));
}

std::size_t stored_bytes(const Model& model) {
  std::size_t bytes = 0;
  const Arrays trained = model.fitted().arrays().folder("model");
  for (const auto& entry : trained.all()) {
    bytes += entry.second.bytes.size();
  }
  return bytes;
}

}  // namespace

TEST_CASE("bayes recovers a planted matrix, in a size that its sweeps do not change") {
  const auto truth = [](Index user, Index item) {
    Random p = Random(1, "users").at(user);
    Random q = Random(1, "items").at(item);
    double sum = 3 + 0.5 * (p.normal() + q.normal());
    for (int k = 0; k < 3; ++k) sum += 0.6 * p.normal() * q.normal();
    return sum;
  };
  const Ratings ratings(observe(truth, by_chance));
  const Model model = fit("bayes:epochs=50", ratings);
  // Least squares on the 800 true unknowns would err by 0.3 √(800 / 3040) = 0.15.
  CHECK(distance(model, truth) < 0.2);
  CHECK(stored_bytes(model) == stored_bytes(fit("bayes:epochs=3", ratings)));
  CHECK(distance(fit("bayes:epochs=30,patience=5", ratings), truth) < 0.25);
}

TEST_CASE("bayes learns a user's bias on each day, and answers its mean when given no time") {
  const auto time = [](Index item) { return (100 + item % 2) * day; };
  const auto usual = [](Index user, Index /*item*/) { return 3 + 0.01 * user; };
  const auto truth = [&](Index user, Index item) {
    return usual(user, item) +
           Random(1, "time biases").at(user).normal() * (item % 2 == 0 ? 1 : -1);
  };
  Ratings::Contents contents = observe(truth, by_chance);
  std::vector<Time> times;
  for (const Index item : contents.merged.entries.indices) times.push_back(time(item));
  contents.merged.times = times;
  const Ratings ratings(contents);
  const Model model = fit("bayes:dates=true", ratings, {.threads = 1});
  CHECK(distance(model, truth, 0, time) < 0.15);
  const auto shift = [&](const Model& dated, Index item) {
    return dated.predict("1", "0", time(item)).score - dated.predict("1", "0").score;
  };
  CHECK(shift(model, 0) * shift(model, 1) < 0);
  CHECK(shift(fit("bayes:epochs=2", ratings), 0) == 0);

  const Scratch scratch;
  model.save(scratch.path() / "whole");
  CHECK(shift(Model::load(scratch.path() / "whole"), 0) == shift(model, 0));
  fit("bayes:dates=true", ratings, {.threads = 7}).save(scratch.path() / "threaded");
  CHECK((read_file(scratch.path() / "threaded") == read_file(scratch.path() / "whole")));
  model.save(scratch.path() / "anonymous", {.histories = false});
  const History history{{"3", 4}, {"8", 2}};
  const std::vector<std::string> asked{"5"};
  CHECK(Model::load(scratch.path() / "anonymous").predict(history, asked)[0].score ==
        model.predict(history, asked)[0].score);
}

TEST_CASE("bayes places a rarely rated item by its labels and its year") {
  constexpr Index first_rare = 60;
  const auto truth = [](Index user, Index item) {
    return 3 + (user % 3 - 1.0) * (item % 2 == 0 ? 1 : -1) + (item % 4 < 2 ? 0.7 : -0.7);
  };
  Ratings::Contents contents = observe(truth, [](Index user, Index item) {
    return item < first_rare ? by_chance(user, item) : user == item;
  });
  std::vector<std::string> titles;
  std::vector<std::string> genres;
  for (Index item = 0; item < items; ++item) {
    titles.emplace_back(item % 4 < 2 ? "Old (1950)" : "New (2010)");
    genres.emplace_back(item % 2 == 0 ? "drama|war|drama" : "comedy");
  }
  contents.metadata = {{{"title", false, Texts(titles)}, {"genres", true, Texts(genres)}}};
  const Ratings ratings(contents);
  CHECK(distance(fit("bayes", ratings), truth, first_rare) <
        0.5 * distance(fit("bayes:features=false", ratings), truth, first_rare));
}

}  // namespace sparserec::testing
