// What every registered model promises. --subcase=NAME runs one model.

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "data/reindex.hpp"
#include "eval/answers.hpp"
#include "linalg/csr.hpp"
#include "recommend/models/table.hpp"
#include "support/ranks.hpp"
#include "support/samples.hpp"

namespace sparserec::testing {
namespace {

void for_each_model(FunctionRef<void(const ModelDefinition&)> check) {
  for (const ModelDefinition& model : all_models()) {
    if (!is_available(model)) continue;
    SUBCASE(model.name.c_str()) { check(model); }
  }
}

const Fold& sample_fold() {
  static const Fold fold = split(sample_ratings(), "holdout").fold(0);
  return fold;
}

const FittedModel& fitted(const ModelDefinition& model) {
  static std::map<std::string, FittedModel> models;
  if (!models.contains(model.name)) {
    models.emplace(model.name, fit_model(model.name, sample_fold().train, {.threads = 1}));
  }
  return models.at(model.name);
}

bool same_bytes(const Arrays& a, const Arrays& b) {
  return std::ranges::equal(a.all(), b.all(), [](const auto& x, const auto& y) {
    return x.first == y.first && std::ranges::equal(x.second.bytes, y.second.bytes);
  });
}

double measured(const FittedModel& model, const Fold& fold, const char* name) {
  const Metric metric = Metric::parse(name);
  const Protocol protocol(fold, {}, {}, {});
  if (metric.is_error()) return measure(metric, protocol.predict(model, {}), protocol, {}).value;
  return measure(metric, protocol.recommend(model, metric.cutoff, {}), protocol, {}).value;
}

Fold rescaled_sample(float factor, float shift) {
  const SparseView whole = sample_ratings().matrix();
  SparseMatrix matrix = filter_entries(whole, {}, [](Offset) { return true; });
  for (float& value : matrix.values) value = factor * value + shift;
  return split(ratings_of(std::move(matrix), {.zero = ZeroMeans::rating}), "holdout").fold(0);
}

/// Every user gets every unseen item once, in order, and finite ratings within the scale.
void check_answers_everyone(const FittedModel& model) {
  const Catalogue& catalogue = model.catalogue();
  std::vector<Index> items(catalogue.items);
  std::iota(items.begin(), items.end(), 0);
  for (Index user = 0; user < std::min<Index>(catalogue.users, 12); ++user) {
    const std::vector<Ranked> list = list_for(model, user, catalogue.items + 1);
    CHECK(std::ranges::is_sorted(list, std::greater(), &Ranked::score));
    CHECK(std::ranges::all_of(list, [](Ranked entry) { return std::isfinite(entry.score); }));
    const std::span<const Index> seen = catalogue.seen.row(user).indices;
    std::vector<Index> covered(seen.begin(), seen.end());
    for (const Ranked& entry : list) covered.push_back(entry.item);
    std::ranges::sort(covered);
    CHECK(covered == items);
    if (!model.predicts_ratings()) continue;
    QueryStorage storage;
    CHECK(std::ranges::all_of(model.predict(model.query(user, storage), items), [&](Prediction e) {
      return e.score == catalogue.interpretation.scale.clip(e.score);
    }));
  }
}

}  // namespace

TEST_CASE("parameters are explained, bounded, and resolved to a SPEC that parses back") {
  for_each_model([](const ModelDefinition& model) {
    for (const Parameter& parameter : model.parameters) {
      CAPTURE(parameter.name);
      CHECK(!parameter.help.empty());
      if (!parameter.search) continue;
      CHECK(parameter.domain.min <= parameter.search->low);
      CHECK(parameter.search->low < parameter.search->high);
      CHECK(parameter.search->high <= parameter.domain.max);
    }
    const std::string spec = fitted(model).recipe().settings().spec();
    CHECK(spec.find("=auto") == std::string::npos);
    CHECK(find_recipe(spec).settings().spec() == spec);
  });
}

TEST_CASE("the resolved SPEC gives the same bytes at 1, 2 and 7 threads") {
  for_each_model([](const ModelDefinition& model) {
    const std::string spec = fitted(model).recipe().settings().spec();
    for (const int threads : {2, 7}) {
      const FittedModel again = fit_model(spec, sample_fold().train, {.threads = threads});
      CHECK(same_bytes(again.arrays(), fitted(model).arrays()));
    }
  });
}

TEST_CASE("a batch equals its single queries, and a short list starts a long one") {
  for_each_model([](const ModelDefinition& definition) {
    const FittedModel& model = fitted(definition);
    check_answers_everyone(model);
    std::vector<QueryStorage> storage(15);
    std::vector<ListRequest> requests;
    for (Index user = 0; user < storage.size(); ++user) {
      const Query query = model.query(user, storage[user]);
      requests.push_back({query, {.seen = query.seen.indices}});
    }
    const Lists lists = model.recommend(requests, 5);
    for (Index user = 0; user < storage.size(); ++user) {
      CHECK(lists[user] == list_for(model, user, 5));
      CHECK(std::ranges::equal(std::span(lists[user]).first(3), list_for(model, user, 3)));
    }
  });
}

TEST_CASE("a user's own history, folded in, does nearly as well as the fit") {
  for_each_model([](const ModelDefinition& definition) {
    const Fold& known = sample_fold();
    const Ratings nothing = known.train.select(std::vector<std::uint8_t>(known.train.size()));
    const Fold strangers{nothing, known.test, known.train};
    const FittedModel& model = fitted(definition);
    if (model.predicts_ratings()) {
      CHECK(measured(model, strangers, "rmse") <= measured(model, known, "rmse") + 0.01);
    }
    if (definition.task != Task::ratings) {
      CHECK(measured(model, strangers, "ndcg@10") >= 0.95 * measured(model, known, "ndcg@10"));
    }
  });
}

TEST_CASE("errors follow the scale of the ratings") {
  for_each_model([](const ModelDefinition& model) {
    // The classic estimators are bound to their definitions, which depend on the scale.
    if (model.task == Task::lists || model.name.starts_with("classic")) return;
    const double error = measured(fitted(model), sample_fold(), "rmse");
    const Fold wide = rescaled_sample(20, 0);
    CHECK(measured(fit_model(model.name, wide.train), wide, "rmse") / 20 ==
          doctest::Approx(error).epsilon(0.005));
    const Fold signed_scale = rescaled_sample(5, -15);
    CHECK(measured(fit_model(model.name, signed_scale.train), signed_scale, "rmse") / 5 <=
          1.05 * error);
  });
}

TEST_CASE("degenerate ratings give finite answers") {
  const ValueOptions five_stars{.scale = Scale{0, 5}, .zero = ZeroMeans::rating};
  SparseMatrix zeros = to_sparse({{1, 1, 1, 0}, {5, 0, 4, 4}, {0, 5, 4, 1}});
  std::fill_n(zeros.values.begin(), 3, 0.0F);
  const std::map<std::string, Ratings> cases{
      {"one rating", ratings_of(to_sparse({{4}}))},
      {"one user", ratings_of(to_sparse({{5, 3, 0, 4}}))},
      {"all alike", ratings_of(to_sparse({{4, 4, 0}, {4, 0, 4}, {0, 4, 4}}))},
      {"a user of zeros", ratings_of(zeros, five_stars)},
      {"a user with every item, and one with none",
       ratings_of(to_sparse({{5, 4, 5, 4}, {0, 0, 0, 0}, {5, 0, 1, 0}, {0, 2, 0, 0}}))}};
  for_each_model([&](const ModelDefinition& model) {
    const bool has_rank = std::ranges::count(model.parameters, "rank", &Parameter::name) > 0;
    for (const auto& entry : cases) {
      CAPTURE(entry.first);
      if (model.name == "sequence-net" && entry.first.starts_with("one ")) {
        check_error([&] { fit_model(model.name, entry.second); }, ErrorCode::bad_data,
                    {"two events"});
        continue;
      }
      check_answers_everyone(fit_model(model.name, entry.second));
      if (has_rank) check_answers_everyone(fit_model(model.name + ":rank=40", entry.second));
    }
  });
}

TEST_CASE("an unknown user or item gets a flagged fallback") {
  for_each_model([](const ModelDefinition& definition) {
    const FittedModel& model = fitted(definition);
    const std::vector<Ranked> list = list_for(model, SparseRow{}, 3);
    CHECK(std::ranges::count_if(list, &Ranked::fallback) == 3);
    CHECK(model.catalogue().popularity[list[0].item] ==
          std::ranges::max(model.catalogue().popularity));

    const std::vector<Index> items{0, no_index};
    if (!model.predicts_ratings()) {
      return check_error([&] { model.predict({}, items); }, ErrorCode::unsupported, {"ratings"});
    }
    QueryStorage storage;
    CHECK(model.predict(model.query(0, storage), items)[1].fallback);
    CHECK(std::ranges::count_if(model.predict({}, items), &Prediction::fallback) == 2);
  });
}

TEST_CASE("a model explains what it declares, and an explanation adds up to its score") {
  for_each_model([](const ModelDefinition& definition) {
    const FittedModel& model = fitted(definition);
    QueryStorage storage;
    Query query = model.query(3, storage);
    for (const bool is_known : {true, false}) {
      if (!is_known) query.user.reset();
      const ListRequest request{query, {.seen = query.seen.indices}};
      const std::vector<Ranked> list = model.recommend({&request, 1}, 4).front();
      const bool is_declared =
          definition.explains >= (is_known ? Explains::everyone : Explains::new_histories);
      REQUIRE(!list.front().fallback);
      for (const Ranked& entry : list) {
        if (entry.fallback) continue;
        const auto explanation = model.scorer().explain(query, entry.item);
        CHECK(explanation.has_value() == is_declared);
        if (!explanation) continue;
        double sum = explanation->base;
        for (const Explanation::Term& term : explanation->terms) sum += term.contribution;
        CHECK(sum == doctest::Approx(entry.score).epsilon(1e-4));
      }
    }
  });
}

TEST_CASE("a model is fitted on two ranks, or is refused with the names of those that can be") {
  for_each_model([](const ModelDefinition& model) {
    on_two_ranks([&](int rank, const Context& context) {
      const Ratings whole = sample_fold().train;
      std::vector<std::uint8_t> is_own(whole.size(), rank);
      std::fill_n(is_own.begin(), whole.matrix().offsets[whole.users().size() / 2], 1 - rank);
      const Ratings own = narrow(whole.select(is_own), [](Index /*item*/) { return true; }, {});
      const auto fit_own = [&] { fit_model(model.name, own, context); };
      if (model.scales_out) return fit_own();
      check_error(fit_own, ErrorCode::unsupported, {"runs on one machine", "pure-svd, als"});
    });
  });
}

TEST_CASE("a disliked item does not pull in more of its kind") {
  // Each user rates items of one genre of the first two, and mostly likes them.
  Dense tastes = to_dense(random_sparse(120, 48, 0.7, 5));
  for (std::size_t user = 0; user < tastes.size(); ++user) {
    for (std::size_t item = 0; item < tastes[user].size(); ++item) {
      double& rating = tastes[user][item];
      if (rating > 0) rating = item % 4 != user % 2 ? 0 : rating == 1 ? 1 : 5;
    }
  }
  const Ratings ratings = ratings_of(to_sparse(tastes));
  const std::vector<Index> items{0, 1, 4, 5, 9, 13, 17};
  const std::vector<float> values{5, 1, 5, 1, 1, 1, 1};
  for_each_model([&](const ModelDefinition& model) {
    const bool is_impersonal =
        model.name == "popular" || model.name == "trending" || model.name == "repeat";
    if (model.task == Task::ratings || is_impersonal) return;
    for (const Ranked& entry : list_for(fit_model(model.name, ratings), {items, values}, 5)) {
      CHECK(entry.item % 4 == 0);
    }
  });
}

TEST_CASE("implicit feedback is ranked, or refused by a model of ratings") {
  const SparseMatrix counts = random_sparse(40, 30, 0.2, 2);
  const Ratings plays = ratings_of(counts, {.feedback = Feedback::implicit});
  for_each_model([&](const ModelDefinition& model) {
    if (model.task != Task::ratings) return check_answers_everyone(fit_model(model.name, plays));
    check_error([&] { fit_model(model.name, plays); }, ErrorCode::bad_data, {"implicit"});
  });
}

TEST_CASE("fitting obeys cancellation and the memory limit") {
  for_each_model([](const ModelDefinition& model) {
    const TrainingData data(suited_to(model, sample_fold().train), {}, {});
    const auto fit_under = [&](const Context& context) {
      FittedModel::fit(find_recipe(model.name), data, context);
    };
    check_error([&] { fit_under({.cancelled = [] { return true; }}); }, ErrorCode::cancelled);
    check_error([&] { fit_under({.memory_limit = 1000}); }, ErrorCode::out_of_memory,
                {model.name, "needs about"});
  });
}

}  // namespace sparserec::testing
