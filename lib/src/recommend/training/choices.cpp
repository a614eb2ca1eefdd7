// Only items near the top of some list are candidates, since only their order shows. A few random
// others, never chosen, keep the weights sound for the rest of the catalogue.
#include "recommend/training/choices.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "base/loops.hpp"
#include "base/memory.hpp"
#include "base/random.hpp"
#include "linalg/csr.hpp"
#include "linalg/top_k.hpp"
#include "recommend/scorers/ensemble.hpp"

namespace sparserec {
namespace {

constexpr std::size_t candidates_from_list = 40;
constexpr std::size_t random_candidates = 20;
constexpr std::size_t most_own_candidates = 120;
/// Where few users choose a candidate, so many more are tried.
constexpr std::size_t users_for_choice = 4;

constexpr std::size_t feature_count(std::size_t parts, bool has_signals) {
  return parts * curve_count +
         (has_signals ? std::size_t{own_signal_count} + item_signal_count : 0);
}

class ChoiceMaker {
 public:
  ChoiceMaker(const TrialFit& trial, const ChoiceOptions& options, const Context& context)
      : trial_(trial), options_(options), random_(context.seed, "random candidates") {
    if (options.signals == nullptr) return;
    const Settings& any = trial.parts.front().recipe.settings();
    history_.emplace(
        StoredModel{any, {}, options.signals->for_histories, trial.catalogue, ignore_tables});
    for (const ItemSignal signal : {item_users_16, item_users_1, item_users_sixteenth}) {
      const std::size_t column = history_->uses_times() ? signal : item_users;
      leaders_.push_back(
          descending_order(mapped(consecutive(trial.catalogue.items), [&](Index item) {
            return options.signals->values(item, column);
          })));
      if (!history_->uses_times()) break;
    }
  }

  std::optional<UserChoice> make(Index user, const Query& query, const PartScores& scores) const {
    const SparseRow relevant = trial_.relevant.row(user);
    const HistoryProfile profile = history_ ? history_->profile(query) : HistoryProfile();
    std::vector<Index> items = unseen_candidates(user, query, scores);
    UserChoice choice{.user = user, .traits = profile.traits, .unseen = items.size()};
    const std::vector<Index> own = own_candidates(profile);
    for (const Index j : own) items.push_back(query.positive.indices[j]);
    choice.chosen = indices_where<Index>(
        items.size(), [&](Index c) { return find_entry(relevant, items[c]).has_value(); });
    if (choice.chosen.empty()) return std::nullopt;
    for (const Index item : relevant.indices)
      ++(find_entry(query.seen, item) ? choice.repeats : choice.relevant);

    choice.features =
        Matrix(items.size(), feature_count(trial_.parts.size(), history_.has_value()));
    for (std::size_t c = 0; c < items.size(); ++c) {
      float* const signals = put_curves(scores, items[c], &choice.features(c, 0));
      if (!history_) continue;
      if (c >= choice.unseen)
        std::copy_n(profile.own.row(own[c - choice.unseen]).begin(), own_signal_count, signals);
      std::copy_n(options_.signals->values.row(items[c]).begin(), item_signal_count,
                  signals + own_signal_count);
    }
    return choice;
  }

 private:
  bool is_rated(Index item) const { return trial_.catalogue.support[item] > 0; }

  std::vector<Index> unseen_candidates(Index user, const Query& query,
                                       const PartScores& scores) const {
    const auto is_candidate = [&](Index item) {
      const bool is_seen = scores.place(item).value_or(no_index) < query.seen.size();
      return !is_seen && (is_rated(item) || (options_.offers_unrated && scores.place(item)));
    };
    std::vector<Index> items;
    for (std::size_t k = 0; k < trial_.parts.size(); ++k) {
      Selector best({candidates_from_list, TopK::any_score});
      for (std::size_t at = 0; at < scores.items.size(); ++at) {
        const float score = scores.values(k, at);
        if (score >= best.threshold() && is_candidate(scores.items[at]))
          best.offer(scores.items[at], score);
      }
      std::ranges::copy(best.best().indices, std::back_inserter(items));
    }
    for (const std::vector<Index>& order : leaders_) {
      const std::size_t enough = items.size() + candidates_from_list;
      for (auto item = order.begin(); item != order.end() && items.size() < enough; ++item) {
        if (is_candidate(*item)) items.push_back(*item);
      }
    }
    Random random = random_.at(user);
    for (std::size_t draw = 0; draw < random_candidates; ++draw) {
      const auto item = static_cast<Index>(random.below(trial_.catalogue.items));
      if (is_candidate(item) && !find_entry(trial_.relevant.row(user), item)) items.push_back(item);
    }
    std::ranges::sort(items);
    items.erase(std::ranges::unique(items).begin(), items.end());
    return items;
  }

  /// Places among the positives: those with the most recent events.
  static std::vector<Index> own_candidates(const HistoryProfile& profile) {
    std::vector<Index> order =
        descending_order(mapped(consecutive(profile.own.rows()), [&](Index j) {
          return profile.own(j, own_events_slow) + profile.own(j, own_events);
        }));
    order.resize(std::min(order.size(), most_own_candidates));
    return order;
  }

  /// Returns the end of what it wrote.
  float* put_curves(const PartScores& scores, Index item, float* features) const {
    const std::optional<std::size_t> at = scores.place(item);
    for (std::size_t k = 0; k < trial_.parts.size(); ++k) {
      const Curves curves = curves_of(at ? scores.values(k, *at) : no_estimate,
                                      is_rated(item) ? scores.lowest[k] : 0);
      features = std::ranges::copy(curves, features).out;
    }
    return features;
  }

  const TrialFit& trial_;
  const ChoiceOptions& options_;
  Random random_;
  std::optional<HistorySignals> history_;
  std::vector<std::vector<Index>> leaders_;  // The items, by popularity over several spans.
};

}  // namespace

TrialFit::TrialFit(std::span<const Recipe> recipes, Fold validation, Uses uses,
                   const Context& context)
    : fold(std::move(validation)), data(fold.train, uses, context) {
  store_catalogue(data, common);
  catalogue = open_catalogue(common, data.users(), data.items(), context);
  for (const Recipe& recipe : recipes) {
    arrays.push_back(recipe.train(data, context));
    parts.push_back({recipe, recipe.open(arrays.back(), catalogue)});
  }
  const SparseView test = fold.whole_test().matrix();
  relevant = filter_entries(
      test, context, [&](Offset at) { return data.interpretation().is_liked(test.values[at]); });
}

std::vector<UserChoice> gather_choices(const TrialFit& trial, const ChoiceOptions& options,
                                       const Context& context) {
  const std::size_t wanted = options.most;
  std::vector<Index> users = indices_where(trial.relevant.rows, [&](Index user) {
    return !trial.relevant.row(user).empty() && trial.catalogue.seen.row_size(user) > 0;
  });
  Random(context.seed, "validation users").shuffle(std::span(users));
  users.resize(std::min(users.size(), users_for_choice * wanted));

  const ChoiceMaker maker(trial, options, context);
  std::vector<UserChoice> choices;
  for (std::span<const Index> left = users; !left.empty() && choices.size() < 0.9 * wanted;) {
    std::vector<std::optional<UserChoice>> made(std::min(left.size(), wanted - choices.size()));
    const auto make_block = [&](Block block) {
      std::vector<QueryStorage> storage(block.size());
      std::vector<Query> queries(block.size());
      for (std::size_t q = 0; q < block.size(); ++q) {
        queries[q] = trial.catalogue.query(left[block.begin + q], storage[q]);
        queries[q].keeps_seen = trial.fold.with_repeats.has_value();
      }
      const Nominees nominees = options.signals != nullptr ? Nominees::best : Nominees::all;
      score_parts(trial.parts, trial.catalogue, nominees, queries,
                  [&](std::size_t q, const PartScores& scores) {
                    if (!queries[q].positive.empty())
                      made[block.begin + q] = maker.make(left[block.begin + q], queries[q], scores);
                  });
    };
    parallel_for(context, made.size(), ensemble_batch, make_block, "weighing parts");
    for (std::optional<UserChoice>& choice : made) {
      if (choice) choices.push_back(std::move(*choice));
    }
    left = left.subspan(made.size());
  }
  return choices;
}

double choices_memory(const TrainingData& data, double most, std::size_t parts, bool has_signals) {
  const Shape shape = data.all_counts().shape;
  const bool has_own = has_signals && data.all().contents().log;
  const double lists = parts + (has_signals ? 2 : 0);  // They overlap.
  const double candidates =
      candidates_from_list * lists + random_candidates +
      (has_own ? std::min<double>(2 * shape.per_user(), most_own_candidates) : 0);
  return dense_bytes(std::min(most, shape.users) * std::min(candidates, shape.items),
                     feature_count(parts, has_signals));
}

}  // namespace sparserec
