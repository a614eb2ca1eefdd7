#include "sparserec/workbench/describe.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/strings.hpp"

namespace sparserec::workbench {

std::string describe(const Interpretation& interpretation) {
  if (!interpretation.is_explicit()) return "implicit feedback; every interaction is a positive";
  return fmt::format("explicit ratings from {} to {}; {} and up are liked",
                     interpretation.scale.min, interpretation.scale.max, interpretation.liked);
}

std::vector<Message> reading_notices(const Ratings& ratings) {
  const Provenance& provenance = ratings.provenance();
  std::vector<Message> notices{
      Message::routine(fmt::format("read {} as {}", provenance.source, provenance.format))};
  if (!provenance.first_row.empty())
    notices.push_back(Message::routine("first row: " + provenance.first_row));
  notices.push_back(Message::routine("taken as " + describe(ratings.interpretation())));
  if (provenance.duplicates > 0) {
    notices.push_back(fmt::format(
        "duplicates merged: {} ({}){}", provenance.duplicates,
        ratings.interpretation().is_explicit() ? "the latest rating counts" : "their counts add",
        ratings.contents().log ? ". A split by time cuts them first" : ""));
  }
  notices.insert(notices.end(), provenance.notes.begin(), provenance.notes.end());
  return notices;
}

std::vector<Message> list_notices(const Recommendations& list) {
  using Basis = Recommendations::Basis;
  using Shortfall = Recommendations::Shortfall;
  std::vector<Message> notices;
  const std::string fillers = list.falls_back_on_trending ? "trending" : "popular";
  if (list.basis == Basis::unknown_user) {
    notices.emplace_back("the user is unknown to this model, so the list is of " + fillers +
                         " items");
  } else if (list.basis == Basis::no_evidence) {
    notices.emplace_back("the history has no liked item that the model knows, so the list is of " +
                         fillers + " items");
  } else if (std::ranges::any_of(list, &Recommendation::fallback)) {
    notices.emplace_back("the model has too few items to offer, so " + fillers +
                         " ones fill the list");
  }
  const std::string state = list.empty() ? "the list is empty: " : "the list is short: ";
  if (list.shortfall == Shortfall::catalogue) {
    notices.emplace_back(state + "the model has no more items");
  } else if (list.shortfall == Shortfall::seen) {
    notices.emplace_back(state +
                         (list.empty() ? "the user has rated or seen every item"
                                       : "the user has rated or seen every other item") +
                         ". ⟦keep_seen⟧ lists those too");
  } else if (list.shortfall == Shortfall::filters) {
    notices.emplace_back(state + "the filters leave no more items that are unseen");
  }
  return notices;
}

std::vector<Message> tuning_notices(const Split& split, const Tuning& tuning) {
  std::vector<Message> notices;
  if (tuning.resumed > 0)
    notices.emplace_back(fmt::format("trials from the journal: {}", tuning.resumed));
  if (tuning.searched.empty())
    notices.emplace_back("the SPEC leaves no parameter that has a search range");
  if (split.size() > 1) {
    notices.emplace_back(
        is_chronological(tuning.validation)
            ? "tuned on what came before the first window"
            : "tuned within the first fold's training part, which the other folds test on");
  }
  return notices;
}

std::vector<std::string> result_labels(const Evaluation& evaluation,
                                       std::vector<std::string> typed) {
  for (std::size_t r = typed.size(); r < evaluation.results.size(); ++r) {
    const ModelResult& result = evaluation.results[r];
    typed.push_back(result.is_outside ? result.model
                                      : result.model.substr(0, result.model.find(':')));
  }
  return typed;
}

std::string describe_split(const Evaluation& evaluation) {
  const std::size_t folds = evaluation.test_checksums.size();
  const bool is_cold = evaluation.rank_among == RankAmong::cold && evaluation.listed_users > 0;
  std::string text = fmt::format("split {}: {} test ratings in {} {}", evaluation.split,
                                 evaluation.test_ratings, folds, folds == 1 ? "fold" : "folds");
  if (is_cold) text += "; only items with no training data are ranked";
  if (evaluation.prefixes) text += "; each prefix predicts its next event";
  if (evaluation.keep_seen) text += "; seen items are ranked";
  if (evaluation.keep_seen && !evaluation.prefixes)
    text += fmt::format(", and {} repeats count", evaluation.repeats);
  return text;
}

std::string describe_test_users(const Evaluation& evaluation) {
  const Offset pairs = evaluation.test_ratings + (evaluation.keep_seen ? 0 : evaluation.repeats);
  return fmt::format("New users: {} of the {} {}judged. Repeats: {:.1f}% of the test pairs",
                     evaluation.new_users, evaluation.listed_users,
                     evaluation.prefixes ? "prefixes " : "", 100.0 * evaluation.repeats / pairs);
}

double margin_of(const Interval& interval) {
  return std::max(interval.high - interval.value, interval.value - interval.low);
}

std::vector<std::string> describe_winners(const Evaluation& evaluation,
                                          const std::vector<std::string>& labels) {
  std::vector<std::string> sentences;
  const auto add = [&](const std::optional<Winner>& winner, std::string_view purpose) {
    if (!winner || labels.size() < 2) return;
    std::vector<std::string> rivals;
    for (std::size_t r = 0; r < labels.size(); ++r) {
      const MetricResult* const metric = evaluation.results[r].find(winner->metric);
      if (metric != nullptr && metric->is_within_noise_of_best()) rivals.push_back(labels[r]);
    }
    sentences.push_back(
        fmt::format("Best for {}, by {}: {}{}", purpose, winner->metric, labels[winner->result],
                    rivals.empty() ? "" : fmt::format(" (within noise: {})", join(rivals, "; "))));
  };
  add(evaluation.best_ratings, "predicting ratings");
  add(evaluation.best_lists, "lists");
  return sentences;
}

}  // namespace sparserec::workbench
