#include "sparserec/evaluate.hpp"

#include <cmath>

#include "base/random.hpp"
#include "eval/tally.hpp"
#include "support/samples.hpp"

namespace sparserec::testing {
namespace {

using doctest::Approx;

Split given(const Dense& train, const Dense& test, const ValueOptions& options = {}) {
  return Split(Fold{ratings_of(to_sparse(train), options), ratings_of(to_sparse(test), options)});
}

double value(const Evaluation& evaluation, const std::string& metric) {
  return evaluation.results[0].find(metric)->mean.value;
}

}  // namespace

TEST_CASE("errors are those of the clipped predictions, and fallbacks are counted") {
  // Every training rating is 4, and so is every prediction.
  const Split split = given({{4, 4, 0}, {4, 0, 0}, {0, 0, 0}}, {{0, 0, 1}, {0, 5, 0}, {4, 0, 0}});
  const Evaluation evaluation = evaluate(split, {.models = {"baseline"}});
  CHECK(value(evaluation, "rmse") == Approx(std::sqrt(10.0 / 3)));
  CHECK(value(evaluation, "mae") == Approx(4.0 / 3));
  CHECK(evaluation.results[0].rating_fallbacks == 2);
}

TEST_CASE("only liked items are relevant, everything rated is seen, and others are skipped") {
  const ValueOptions stars{.scale = Scale{1, 5}};
  // By likes the order is item 0, 1, 2, 3. User 3 disliked item 0, and user 4 likes nothing.
  const Split split =
      given({{5, 5, 5, 0}, {5, 5, 0, 0}, {5, 0, 0, 1}, {1, 0, 0, 0}, {5, 0, 0, 0}},
            {{0, 0, 0, 0}, {0, 0, 0, 0}, {0, 0, 0, 0}, {0, 2, 5, 0}, {0, 3, 0, 0}}, stars);
  const Evaluation evaluation = evaluate(
      split, {.models = {"popular"}, .metrics = {"mrr@3", "hit@1", "coverage@2", "novelty@1"}});
  CHECK(value(evaluation, "mrr@3") == 0.5);
  CHECK(value(evaluation, "hit@1") == 0);
  CHECK(value(evaluation, "coverage@2") == 0.5);
  CHECK(value(evaluation, "novelty@1") == Approx(std::log2(5.0 / 2)));
  CHECK(evaluation.listed_users == 1);
  CHECK(evaluation.skipped_users == 1);
}

TEST_CASE("a model that scores everything alike is at chance, wherever the test item stands") {
  for (const std::size_t target : {1, 20}) {
    Dense train(1000, std::vector<double>(21));
    Dense test = train;
    for (std::size_t user = 0; user < train.size(); ++user) train[user][0] = test[user][target] = 1;
    const Split split = given(train, test, {.feedback = Feedback::implicit});
    const double hit = value(evaluate(split, {{"popular"}, {"hit@5"}}), "hit@5");
    CHECK(std::abs(hit - 0.25) < 0.04);
  }
}

TEST_CASE("candidates replace the catalogue") {
  const Split split = given({{1, 1, 1, 0}, {1, 1, 0, 0}, {1, 0, 0, 0}},
                            {{0, 0, 0, 0}, {0, 0, 0, 0}, {0, 0, 1, 0}}, {Feedback::implicit});
  CHECK(value(evaluate(split, {{"popular"}, {"hit@1"}}), "hit@1") == 0);
  CHECK(value(evaluate(split, {{"popular"}, {"hit@1"}, {{"2", {"3", "2", "2"}}}}), "hit@1") == 1);
  const EvaluationOptions wrong_user{{"popular"}, {"hit@1"}, {{"1", {"3"}}}};
  check_error([&] { evaluate(split, wrong_user); }, ErrorCode::bad_data, {"'2'", "candidates"});
}

TEST_CASE("a ranking model says that it cannot give RMSE") {
  const EvaluationOptions options{{"popular"}, {"rmse"}};
  check_error([&] { evaluate(split(sample_ratings(), "holdout"), options); },
              ErrorCode::unsupported, {"popular", "cannot predict ratings"});
}

TEST_CASE("results have the same bits at any thread count, and twins are within noise") {
  const EvaluationOptions options{{"baseline:user_reg=1e6", "baseline", "baseline"},
                                  {"rmse", "ndcg@5"}};
  const Split folds = split(sample_ratings(), "kfold:folds=3");
  const Evaluation one = evaluate(folds, options, {.threads = 1});
  const Evaluation seven = evaluate(folds, options, {.threads = 7});
  CHECK(value(one, "rmse") == value(seven, "rmse"));
  CHECK(value(one, "ndcg@5") == value(seven, "ndcg@5"));
  CHECK(one.best_ratings->result == 1);
  CHECK(!one.results[0].find("rmse")->is_within_noise_of_best());
  CHECK(one.results[2].find("rmse")->is_within_noise_of_best());
}

TEST_CASE("intervals cover the truth about 95% of the time when a user's errors are related") {
  // A user's errors share an offset in both folds, so the true RMSE is √(0.6² + 0.8²) = 1.
  constexpr Index users = 150;
  constexpr int trials = 400;
  std::vector<Index> everyone(users);
  for (Index user = 0; user < users; ++user) everyone[user] = user;
  int covered = 0;
  for (int trial = 0; trial < trials; ++trial) {
    Tally tally;
    for (int fold = 0; fold < 2; ++fold) {
      std::vector<double> sums(users);
      std::vector<double> counts(users);
      for (Index user = 0; user < users; ++user) {
        Random own = Random(trial, "users").at(user);
        const double offset = 0.6 * own.normal();
        counts[user] = 1 + own.below(8);
        Random noise = own.at(fold);
        for (int i = 0; i < counts[user]; ++i)
          sums[user] += std::pow(offset + 0.8 * noise.normal(), 2);
      }
      tally.add(square_root(ratio_of_sums(everyone, sums, counts)), everyone);
    }
    covered += tally.interval().low <= 1 && 1 <= tally.interval().high;
  }
  CHECK(covered >= 0.92 * trials);
  CHECK(covered <= 0.98 * trials);
}

}  // namespace sparserec::testing
