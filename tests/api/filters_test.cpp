// Filters, variety, batches and recent events, against the same done by hand, for every model.

#include <algorithm>
#include <map>

#include "base/loops.hpp"
#include "base/random.hpp"
#include "base/strings.hpp"
#include "recommend/models/table.hpp"
#include "sparserec/generate.hpp"
#include "sparserec/model.hpp"
#include "support/samples.hpp"

namespace sparserec::testing {
namespace {

using Names = std::vector<std::string>;

constexpr std::size_t whole = 1000;

Names genres_of(std::string_view item) {
  const int number = std::stoi(std::string(item));
  Names genres;
  for (const int divisor : {2, 3, 7}) {
    if (number % divisor == 0) genres.push_back("g" + std::to_string(divisor));
  }
  return genres;
}

std::string brand_of(std::string_view item) { return std::string(item.substr(item.size() - 1)); }

/// So thin that sparse models leave items to the fallback.
const Ratings& shop() {
  static const Ratings ratings = [] {
    Ratings::Contents contents =
        generate_ratings({.ratings = 900, .users = 120, .items = 150}).contents();
    const auto field = [&](const auto& value_of) {
      const Names values = mapped(consecutive(contents.items.size()),
                                  [&](Index item) { return value_of(contents.items[item]); });
      return Texts(values);
    };
    const auto genres = [](std::string_view item) { return join(genres_of(item), "|"); };
    contents.metadata = {.fields = {{"genres", true, field(genres)}},
                         .numbers = {{"brand", true, field(brand_of)}}};
    return Ratings(std::move(contents));
  }();
  return ratings;
}

void for_each_fitted(FunctionRef<void(const Model&)> check) {
  static std::map<std::string, Model> models;
  for (const ModelDefinition& definition : all_models()) {
    if (!is_available(definition)) continue;
    INFO(definition.name);
    if (!models.contains(definition.name))
      models.emplace(definition.name, fit(definition.name, shop()));
    check(models.at(definition.name));
  }
}

Names some_items(double share, Random& random) {
  Names items;
  for (Index item = 0; item < shop().items().size(); ++item) {
    if (random.uniform() < share) items.emplace_back(shop().items()[item]);
  }
  return items;
}

bool holds(const Names& names, std::string_view name) {
  return std::ranges::count(names, name) > 0;
}

/// Random rules, and what they mean.
struct Trial {
  explicit Trial(Random random) : count(1 + random.below(25)) {
    if (random.below(3) == 0) rules.only = some_items(random.uniform(), random);
    if (random.below(2) == 0) rules.exclude = some_items(0.3, random);
    if (random.below(3) == 0) rules.where.emplace_back("genres=g2|g7");
    if (random.below(3) == 0) rules.where.emplace_back("brand!=4");
    if (random.below(2) == 0) per_genre = 1 + random.below(3);
    if (random.below(2) == 0) per_brand = 1 + random.below(2);
    if (per_genre < whole) rules.max_per.push_back("genres=" + std::to_string(per_genre));
    if (per_brand < whole) rules.max_per.push_back("brand=" + std::to_string(per_brand));
  }

  bool admits(const std::string& item) const {
    const bool has_genre = holds(genres_of(item), "g2") || holds(genres_of(item), "g7");
    return (!rules.only || holds(*rules.only, item)) && !holds(rules.exclude, item) &&
           (has_genre || !holds(rules.where, "genres=g2|g7")) &&
           (brand_of(item) != "4" || !holds(rules.where, "brand!=4"));
  }

  template <class Entry>
  std::vector<Entry> by_hand(const std::vector<Entry>& ranking, std::string Entry::* id) const {
    std::vector<Entry> list;
    std::map<std::string, std::size_t> taken;
    for (const Entry& entry : ranking) {
      const Names genres = genres_of(entry.*id);
      const bool is_full =
          taken[brand_of(entry.*id)] == per_brand ||
          std::ranges::any_of(genres, [&](const auto& genre) { return taken[genre] == per_genre; });
      if (list.size() == count || !admits(entry.*id) || is_full) continue;
      list.push_back(entry);
      ++taken[brand_of(entry.*id)];
      for (const std::string& genre : genres) ++taken[genre];
    }
    return list;
  }

  std::size_t count;
  FilterRules rules;
  std::size_t per_genre = whole;
  std::size_t per_brand = whole;
};

bool has_similar_items(const Model& model) {
  ScoreArray scores(model.items().size());
  return model.fitted().scorer().similar_items(0, scores);
}

}  // namespace

TEST_CASE("a filtered list is the whole ranking filtered by hand, with the same scores") {
  std::size_t mixed_lists = 0;
  for_each_fitted([&](const Model& model) {
    for (int seed = 0; seed < 24; ++seed) {
      CAPTURE(seed);
      const Trial trial(Random(seed, "rules"));
      const std::string user = std::to_string(seed * 5);  // There is no user 0.
      const bool keep_seen = seed % 4 == 3;
      const Recommendations all = model.recommend(user, {.count = whole, .keep_seen = keep_seen});
      const Recommendations list = model.recommend(
          user,
          {.count = trial.count, .keep_seen = keep_seen, .filter = model.compile(trial.rules)});
      CHECK(list.picks == trial.by_hand(all.picks, &Recommendation::item));
      mixed_lists += !list.empty() && !list[0].fallback && list.picks.back().fallback;

      // The two lists may as well come with the call.
      const ItemFilter rest =
          model.compile({.where = trial.rules.where, .max_per = trial.rules.max_per});
      CHECK(list == model.recommend(user, {.count = trial.count,
                                           .only = trial.rules.only,
                                           .exclude = trial.rules.exclude,
                                           .keep_seen = keep_seen,
                                           .filter = rest}));
    }
  });
  CHECK(mixed_lists > 20);
}

TEST_CASE("similar items take the same filters, and all at once equal one at a time") {
  for_each_fitted([](const Model& model) {
    for (int seed = 0; seed < 3 && has_similar_items(model); ++seed) {
      const Trial trial(Random(seed, "neighbours"));
      const SimilarOptions options{trial.count, model.compile(trial.rules)};
      Index next = 0;
      const auto check = [&](std::string_view item, const std::vector<Similar>& list) {
        CHECK(item == model.items()[next]);
        if (next++ % 7 != 0) return;
        CHECK(list == model.similar_items(item, options));
        CHECK(list == trial.by_hand(model.similar_items(item, whole), &Similar::id));
      };
      model.similar_all(check, options);
      CHECK(next == model.items().size());
    }
  });
}

TEST_CASE("items with few users are no neighbours unless they are asked for") {
  const Model model = fit("pure-svd:rank=8", shop());
  const std::span<const Index> users = model.fitted().catalogue().support;
  std::vector<Similar> expected = model.similar_items("5", {.count = whole, .min_users = 0});
  CHECK(std::erase_if(expected, [&](const Similar& other) {
          return users[model.items().find(other.id).value()] < 5;
        }) > 10);
  CHECK(model.similar_items("5", whole) == expected);
}

TEST_CASE("a batch equals single calls, and recent events follow the stored ones") {
  for_each_fitted([](const Model& model) {
    const History recent{{std::string(model.items()[3]), 5}, {std::string(model.items()[40]), 1}};
    const std::vector<UserEvents> users{
        {"7"}, {"8", recent}, {"9", recent, true}, {"nobody", recent}, {"nobody else"}};
    const ListOptions options{.exclude_for = {{"8", {"1", "2"}}},
                              .filter = model.compile({.max_per = {"brand=1"}})};
    const ListOptions for_all{.filter = options.filter};
    const std::vector<Recommendations> lists = model.recommend_batch(users, options);
    CHECK(lists[0] == model.recommend("7", options));
    CHECK(lists[1] == model.recommend_with("8", recent, options));
    CHECK(lists[2] == model.recommend(recent, for_all));
    CHECK(lists[3] == lists[2]);
    CHECK(lists[4].basis == Recommendations::Basis::unknown_user);

    History joined = model.history("8");
    Time now = std::ranges::max(shop().times());
    for (const Interaction& event : recent) joined.push_back({event.item, event.rating, ++now});
    CHECK(model.recommend_with("8", recent) == model.recommend(joined));
    CHECK(model.recommend_with("8", History(joined.end() - 2, joined.end())) ==
          model.recommend(joined));
  });
}

TEST_CASE("bpr gives a user's own history the stored list") {
  const Model model = fit("bpr", shop());
  for (const char* user : {"1", "20", "77"})
    CHECK(model.recommend(model.history(user)) == model.recommend(user));
}

TEST_CASE("rules that cannot be meant are refused, with the near names") {
  const Model model = fit("popular", shop());
  const auto check_where = [&](const char* rule, ErrorCode code, std::string_view words) {
    check_error([&] { model.compile({.where = {rule}}); }, code, {words});
  };
  check_where("genre=g2", ErrorCode::bad_data, "Did you mean genres?");
  check_where("genres=G2", ErrorCode::bad_data, "Did you mean g2?");
  check_where("genres=g2|westerns", ErrorCode::bad_data, "commonest are 'g2', 'g3', 'g7'");
  check_where("genres", ErrorCode::invalid_argument, "FIELD=LABEL");
  for (const char* cap : {"brand", "brand=0", "brand=1.5"})
    check_error([&] { model.compile({.max_per = {cap}}); }, ErrorCode::invalid_argument, {cap});
  const ItemFilter of_another = fit("popular", shop()).compile({});
  check_error([&] { model.recommend("1", {.filter = of_another}); }, ErrorCode::invalid_argument,
              {"another model"});
}

}  // namespace sparserec::testing
