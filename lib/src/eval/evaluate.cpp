#include "sparserec/evaluate.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include "base/fail.hpp"
#include "eval/measure.hpp"
#include "eval/plan.hpp"

namespace sparserec {
namespace {

/// One model's running totals.
struct Contestant {
  ModelResult result;
  std::vector<Tally> tallies;  // One for each metric of the plan.
};

class Stopwatch {
 public:
  /// Seconds since the last call.
  double lap() {
    const Clock::time_point start = std::exchange(last_, Clock::now());
    return std::chrono::duration<double>(last_ - start).count();
  }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point last_ = Clock::now();
};

void run_fold(const Recipe& recipe, const Plan& plan, const Protocol& protocol,
              std::span<const Index> user_numbers, const Context& context, Contestant& contestant) {
  const Ratings& train = protocol.fold().train;
  const Uses uses{plan.uses().ratings && recipe.predicts_ratings(train.interpretation()),
                  plan.uses().lists};
  ModelResult& result = contestant.result;
  Stopwatch stopwatch;
  const FittedModel model = FittedModel::fit(recipe, TrainingData(train, uses, context), context);
  result.fit_seconds += stopwatch.lap();

  const auto estimates = uses.ratings ? protocol.predict(model, context) : std::vector<Estimate>();
  const Lists lists = uses.lists ? protocol.recommend(model, plan.list_length(), context) : Lists();
  for (std::size_t m = 0; m < plan.metrics.size(); ++m) {
    const Metric& metric = plan.metrics[m];
    if (metric.is_error() && !uses.ratings) continue;
    contestant.tallies[m].add(metric.is_error() ? measure(metric, estimates, protocol, context)
                                                : measure(metric, lists, protocol, context),
                              user_numbers);
  }
  result.test_seconds += stopwatch.lap();

  result.rating_fallbacks += std::ranges::count_if(estimates, &Estimate::fallback);
  for (const auto& list : lists)
    result.list_fallbacks += std::ranges::count_if(list, &Ranked::fallback);
}

/// Adds metric `m` to the results that have it, and returns the best of them.
std::size_t compare(const Metric& metric, std::size_t m, std::vector<Contestant>& contestants) {
  const auto loss = [&](const Contestant& contestant) -> double {
    const Tally& tally = contestant.tallies[m];
    return tally.empty() ? unbounded : (metric.is_error() ? 1 : -1) * tally.interval().value;
  };
  const Contestant& best = *std::ranges::min_element(contestants, {}, loss);
  const double highest = metric.is_error() || metric.kind == Metric::Kind::novelty ? unbounded : 1;
  for (Contestant& contestant : contestants) {
    const Tally& tally = contestant.tallies[m];
    if (tally.empty()) continue;
    MetricResult& result = contestant.result.metrics.emplace_back(metric.name(), tally.interval());
    result.mean.low = std::max(result.mean.low, 0.0);
    result.mean.high = std::min(result.mean.high, highest);
    if (&contestant != &best) result.against_best = tally.minus(best.tallies[m]).interval();
  }
  return &best - contestants.data();
}

void conclude(const Plan& plan, std::vector<Contestant>& contestants, Evaluation& evaluation) {
  for (std::size_t m = 0; m < plan.metrics.size(); ++m) {
    const Metric& metric = plan.metrics[m];
    evaluation.metrics.push_back(metric.name());
    const std::size_t best = compare(metric, m, contestants);
    if (metric.kind == Metric::Kind::coverage || metric.kind == Metric::Kind::novelty) continue;
    auto& winner = metric.is_error() ? evaluation.best_ratings : evaluation.best_lists;
    if (!winner) winner = Winner{metric.name(), best};
  }
  for (Contestant& contestant : contestants) {
    evaluation.results.push_back(std::move(contestant.result));
  }
}

}  // namespace

const MetricResult* ModelResult::find(const std::string& metric) const {
  const auto found = std::ranges::find(metrics, metric, &MetricResult::name);
  return found == metrics.end() ? nullptr : &*found;
}

Evaluation evaluate(const Split& split, const EvaluationOptions& options, const Context& context) {
  std::optional<Fold> first = split.fold(0, context);
  const Plan plan = make_plan(options, *first, context);
  std::vector<Contestant> contestants;
  contestants.reserve(plan.recipes.size());
  for (const Recipe& recipe : plan.recipes) {
    contestants.push_back({{recipe.settings().spec()}, std::vector<Tally>(plan.metrics.size())});
  }

  Evaluation evaluation;
  UserNumbers numbering;
  for (std::size_t f = 0; f < split.size(); ++f) {
    const Protocol protocol(f == 0 ? *std::exchange(first, {}) : split.fold(f, context),
                            plan.uses(), options.candidates, context);
    if (plan.uses().lists && protocol.listed_users().empty()) {
      fail(ErrorCode::bad_data,
           "no test rating is liked ({} and up), so lists cannot be judged; see --liked",
           protocol.fold().train.interpretation().liked);
    }
    evaluation.test_ratings += protocol.fold().test.size();
    evaluation.listed_users += protocol.listed_users().size();
    evaluation.skipped_users += protocol.skipped_users();
    const std::vector<Index> user_numbers = numbering.of(protocol.fold().test.users());
    for (std::size_t c = 0; c < contestants.size(); ++c) {
      run_fold(plan.recipes[c], plan, protocol, user_numbers, context, contestants[c]);
    }
  }
  conclude(plan, contestants, evaluation);
  return evaluation;
}

}  // namespace sparserec
