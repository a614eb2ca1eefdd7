#include "sparserec/evaluate.hpp"

#include <algorithm>
#include <utility>

#include "base/all_reduce.hpp"
#include "base/fail.hpp"
#include "base/memory.hpp"
#include "base/parallel.hpp"
#include "data/log.hpp"
#include "eval/answers.hpp"
#include "eval/checksum.hpp"
#include "eval/examples.hpp"
#include "eval/folds.hpp"
#include "eval/outside_scores.hpp"
#include "eval/plan.hpp"
#include "linalg/subspace.hpp"

namespace sparserec {
namespace {

/// One model's running totals.
struct Contestant {
  ModelResult result;
  std::vector<Tally> tallies;  // One for each metric of the plan, as are the next.
  std::vector<Tally> of_new_users;
  std::vector<Tally> of_returning_users;
};

bool is_accuracy_of_lists(const Metric& metric) {
  return !metric.is_error() && metric.kind != Metric::Kind::coverage &&
         metric.kind != Metric::Kind::novelty;
}

void judge(const Answers& answers, const Plan& plan, const Protocol& protocol,
           std::span<const Index> user_numbers, const Context& context, Contestant& contestant) {
  const Stopwatch stopwatch;
  for (std::size_t m = 0; m < plan.metrics.size(); ++m) {
    if (const auto measurement = measure(plan.metrics[m], answers, protocol, context)) {
      contestant.tallies[m].add(*measurement, user_numbers);
      if (protocol.fold().cut_in_time.empty() || !is_accuracy_of_lists(plan.metrics[m])) continue;
      for (const bool are_new : {true, false}) {
        const auto belongs = [&](Index user) { return protocol.is_new(user) == are_new; };
        if (const auto mean = mean_among(*measurement, belongs, context))
          (are_new ? contestant.of_new_users : contestant.of_returning_users)[m].add(*mean,
                                                                                     user_numbers);
      }
    }
  }
  ModelResult& result = contestant.result;
  result.fit_seconds += answers.fit_seconds;
  if (!result.is_outside) result.test_seconds += answers.test_seconds + stopwatch.seconds();
  std::uint64_t fillers = 0;
  for (const auto& list : answers.lists) fillers += std::ranges::count_if(list, &Ranked::fallback);
  result.list_fallbacks += total_count(fillers, context);
  const std::span<const Prediction> estimates = answers.estimates;
  const auto fallbacks = parallel_sum<Offset>(context, estimates.size(), 1 << 16, [&](Block block) {
    return std::ranges::count_if(estimates.subspan(block.begin, block.size()),
                                 &Prediction::fallback);
  });
  result.rating_fallbacks += total_count(fallbacks, context);
}

/// Adds metric `m` to the results that have it, and returns the best of them.
std::size_t compare(const Metric& metric, std::size_t m, std::vector<Contestant>& contestants,
                    const Context& context) {
  const auto loss = [&](const Contestant& contestant) -> double {
    const Tally& tally = contestant.tallies[m];
    return tally.empty() ? unbounded : (metric.is_error() ? 1 : -1) * tally.interval(context).value;
  };
  const Contestant& best = *std::ranges::min_element(contestants, {}, loss);
  const double highest = metric.is_error() || metric.kind == Metric::Kind::novelty ? unbounded : 1;
  const auto bounded = [&](const Tally& tally) -> std::optional<Interval> {
    if (tally.empty()) return std::nullopt;
    const auto [value, low, high] = tally.interval(context);
    return Interval{value, std::max(low, 0.0), std::min(high, highest)};
  };
  for (Contestant& contestant : contestants) {
    const Tally& tally = contestant.tallies[m];
    if (tally.empty()) continue;
    MetricResult& result = contestant.result.metrics.emplace_back(metric.name(), *bounded(tally));
    result.by_fold = tally.by_fold();
    result.new_users = bounded(contestant.of_new_users[m]);
    result.returning_users = bounded(contestant.of_returning_users[m]);
    if (&contestant != &best) result.against_best = tally.minus(best.tallies[m]).interval(context);
  }
  return &best - contestants.data();
}

void conclude(const Plan& plan, std::vector<Contestant>& contestants, Evaluation& evaluation,
              const Context& context) {
  for (std::size_t m = 0; m < plan.metrics.size(); ++m) {
    const Metric& metric = plan.metrics[m];
    evaluation.metrics.push_back(metric.name());
    const std::size_t best = compare(metric, m, contestants, context);
    if (metric.kind == Metric::Kind::coverage || metric.kind == Metric::Kind::novelty) continue;
    auto& winner = metric.is_error() ? evaluation.best_ratings : evaluation.best_lists;
    if (!winner) winner = Winner{metric.name(), best};
  }
  for (Contestant& contestant : contestants) {
    evaluation.results.push_back(std::move(contestant.result));
  }
}

std::vector<Contestant> enter(const Plan& plan, std::span<const ScoreTable> scores) {
  const std::vector<Tally> tallies(plan.metrics.size());
  std::vector<Contestant> contestants;
  contestants.reserve(plan.recipes.size() + scores.size());
  for (const Recipe& recipe : plan.recipes) {
    contestants.push_back({{recipe.settings().spec()}, tallies, tallies, tallies});
  }
  for (const ScoreTable& table : scores) {
    contestants.push_back({{.model = table.name, .is_outside = true}, tallies, tallies, tallies});
  }
  return contestants;
}

void count_fold(const Protocol& protocol, Evaluation& evaluation, const Context& context) {
  const Fold& fold = protocol.fold();
  evaluation.test_checksums.push_back(checksum(protocol.tested(), context));
  evaluation.test_ratings += total_count(protocol.tested().size(), context);
  evaluation.repeats += total_count(fold.whole_test().size() - fold.test.size(), context);
  evaluation.listed_users += total_count(protocol.listed_users().size(), context);
  evaluation.skipped_users += total_count(protocol.skipped_users(), context);
  if (fold.window) evaluation.windows.push_back(*fold.window);
  if (fold.cut_in_time.empty()) return;
  const auto is_new = [&](Index user) { return protocol.is_new(user); };
  evaluation.new_users +=
      total_count(std::ranges::count_if(protocol.listed_users(), is_new), context);
}

Evaluation run(const Split& split, const EvaluationOptions& options, SvdMemo* memo,
               const Context& context) {
  std::optional<Fold> first = split.fold(0, context);
  const RankAmong among = choose_rank_among(options, split);
  const Plan plan = make_plan(options, *first, among, context);
  notify_of_ignored_counts(plan.recipes, first->train.interpretation(), context);
  for (std::size_t t = 0; t < options.scores.size(); ++t) {
    require_folds(options.scores[t], plan.score_uses[t], split.size());
  }
  std::vector<Contestant> contestants = enter(plan, options.scores);

  Evaluation evaluation{.data = record_of(split, *first, context),
                        .split = split.spec(),
                        .rank_among = among,
                        .keep_seen = options.keep_seen};
  evaluation.is_cut_in_time = !first->cut_in_time.empty();
  const auto make_protocol = [&](Fold fold) {
    Protocol protocol(std::move(fold), plan.uses(),
                      {options.candidates, among, options.keep_seen, options.prefixes}, context);
    if (plan.uses().lists) require_relevant_items(protocol, "test", context);
    return protocol;
  };
  evaluation.prefixes = options.prefixes;
  JudgeableFolds folds(split.size(), context);
  UserNumbers numbering;
  for (std::size_t f = 0; f < split.size(); ++f) {
    if (f > 0) release_free_memory();
    const std::optional<Protocol> prepared =
        folds.prepare(f == 0 ? *std::exchange(first, {}) : split.fold(f, context), make_protocol);
    if (!prepared) continue;
    const Protocol& protocol = *prepared;
    count_fold(protocol, evaluation, context);
    std::optional<Examples> examples;
    if (evaluation.is_cut_in_time && !options.prefixes && !is_distributed(context))
      examples.emplace(protocol);
    const std::vector<Index> user_numbers = numbering.of(protocol.fold().test.users());
    const auto take = [&](const Answers& answers, std::size_t result) {
      judge(answers, plan, protocol, user_numbers, context, contestants[result]);
      if (examples) examples->add(answers.lists, result);
    };
    // Scores come first: a fault in them should not wait for the models.
    for (std::size_t t = 0; t < options.scores.size(); ++t) {
      const OutsideScores scores(options.scores[t], protocol.fold(), f + 1);
      take(scores.answer(protocol, plan.score_uses[t], plan.list_length(), evaluation.notes,
                         context),
           plan.recipes.size() + t);
    }
    for (std::size_t r = 0; r < plan.recipes.size(); ++r) {
      take(fit_and_ask(plan.recipes[r], protocol, plan.uses(), plan.list_length(), memo,
                       holding(context, plan.memory)),
           r);
    }
    if (examples) evaluation.examples = std::move(*examples).take();
  }
  // A fold that was read has said so itself.
  if (evaluation.repeats > 0 && !options.keep_seen && is_chronological(split.spec())) {
    context.notify(repeats_notice(evaluation.repeats));
  } else if (evaluation.repeats == 0 && options.keep_seen && !options.prefixes) {
    context.notify(no_repeats_notice);
  }
  const auto needs_order = [](const Recipe& recipe) { return recipe.definition().needs_order; };
  if (!options.prefixes && evaluation.new_users > 0.9 * evaluation.listed_users &&
      std::ranges::any_of(plan.recipes, needs_order)) {
    context.notify(
        "nearly all the test users are new, and get the fallback list. To judge each click of a "
        "session from the earlier ones, give ⟦prefixes⟧");
  }
  conclude(plan, contestants, evaluation, context);
  return evaluation;
}

}  // namespace

const MetricResult* ModelResult::find(const std::string& metric) const {
  const auto found = std::ranges::find(metrics, metric, &MetricResult::name);
  return found == metrics.end() ? nullptr : &*found;
}

Evaluation evaluate(const Split& split, const EvaluationOptions& options, const Context& context) {
  return run(split, options, nullptr, context);
}

Evaluation evaluate_ranks(const Split& split, const std::string& metric,
                          const EvaluationOptions& options, const Context& context) {
  require_one_machine(context, "a sweep of ranks", "name each as a model");
  const Fold first = split.fold(0, context);
  const Shape shape = count_entries(first.train.matrix(), context).shape;
  const char* const model = Metric::parse(metric).is_error() ? "svd:" : "pure-svd:shrink=true,";
  EvaluationOptions sweep{.metrics = {metric},
                          .candidates = options.candidates,
                          .rank_among = options.rank_among,
                          .keep_seen = options.keep_seen,
                          .prefixes = options.prefixes};
  SvdMemo memo;
  for (std::size_t rank = 1; rank <= std::min({64.0, shape.users, shape.items}); rank *= 2) {
    sweep.models.push_back(fmt::format("{}rank={}", model, rank));
    memo.set_width(rank);
  }
  return run(Split(first, split.spec()), sweep, &memo, context);
}

}  // namespace sparserec
