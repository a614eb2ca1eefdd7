// repeat: what this user will have again, and then what is trending.
//
//   own       c_ui = Σ_{u's events of i} (0.01 + 2^(−time from it to u's latest event / half_life))
//   return    r_i = the share of i's users who came back to it, shrunk to the share over all items
//   score     s_ui = c_ui √r_i + 10⁻⁴ × i's score under trending
//   cost      O(events); a list takes O(history)

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/loops.hpp"
#include "linalg/csr.hpp"
#include "linalg/top_k.hpp"
#include "metrics/metric.hpp"
#include "recommend/model_definition.hpp"
#include "recommend/training/recency.hpp"

namespace sparserec::models::repeat {
namespace {

constexpr float trend_weight = 1e-4F;
/// What an event keeps however old it is. One that is dated far ahead makes all the others old.
constexpr double least_weight = 0.01;

/// Adds, for each half-life, the NDCG of ranking the user's own items by c.
void try_user(const EventRow& row, Window window, std::span<const double> half_lives,
              std::span<double> gains) {
  struct Own {
    std::vector<double> weights;
    bool is_repeated = false;
    double count = 0;
  };
  std::vector<Own> items;
  for (std::size_t i = 0; i < row.size(); ++i) {
    const bool is_first = i == 0 || row.items[i] != row.items[i - 1];
    if (is_first) items.emplace_back();
    if (row.times[i] < window.begin) {
      items.back().weights.push_back(
          decay(static_cast<double>(window.begin - row.times[i]), half_lives.front()));
    } else if (row.times[i] < window.end) {
      items.back().is_repeated = true;
    }
  }
  std::erase_if(items, [](const Own& own) { return own.weights.empty(); });
  const std::size_t repeats = std::ranges::count_if(items, &Own::is_repeated);
  constexpr Metric ndcg{Metric::Kind::ndcg, 10};
  for (std::size_t h = 0; h < half_lives.size() && repeats > 0; ++h) {
    for (Own& own : items) {
      own.count = std::reduce(own.weights.begin(), own.weights.end());
      for (double& weight : own.weights) weight *= weight;
    }
    std::ranges::stable_sort(items, std::greater(), &Own::count);
    const std::vector<std::size_t> hits =
        indices_where(std::min(items.size(), ndcg.cutoff),
                      [&](std::size_t place) { return items[place].is_repeated; });
    gains[h] += list_accuracy(ndcg, hits, repeats);
  }
}

double learn_half_life(const PaceTrials& trials) {
  if (trials.windows().empty()) return no_decay;
  std::vector<double> gains(trials.half_lives().size());
  trials.for_each_user([&](const EventRow& row) {
    for (const Window window : trials.windows()) try_user(row, window, trials.half_lives(), gains);
  });
  trials.sum_over_sample(gains);
  return trials.half_lives()[std::ranges::max_element(gains) - gains.begin()];
}

Arrays train(const Settings& settings, const TrainingData& data, const Context& context) {
  const PaceTrials trials(data);
  const double own =
      settle_half_life(settings, "half_life", context, [&] { return learn_half_life(trials); });
  const double trend = settle_half_life(settings, "trend_half_life", context, [&] {
    return learn_trend_half_life(trials, data.items());
  });
  Arrays arrays;
  arrays.put_number("half_life", own);
  arrays.put("item.returns",
             mapped(return_rates(data), [](float rate) { return std::sqrt(rate); }));
  arrays.put("item.trends", trend_scores(data, trend));
  return arrays;
}

class RepeatScorer final : public Scorer {
 public:
  explicit RepeatScorer(const StoredModel& model)
      : half_life_(model.arrays.number("half_life")),
        returns_(model.values(Per::item, "item.returns")),
        trends_(model.values(Per::item, "item.trends")),
        by_trend_(descending_order(trends_)) {
    if (half_life_ <= 0) fail_malformed_array("half_life");
  }

  void rank(std::span<const Query> queries, std::span<ScoreSink* const> sinks) const override {
    for (std::size_t q = 0; q < queries.size(); ++q) {
      const SparseRow own = queries[q].positive;
      std::vector<float> scores = own_terms(queries[q]);
      for (std::size_t i = 0; i < own.size(); ++i) scores[i] += base(own.indices[i]);
      sinks[q]->offer(own.indices, scores);
      for (const Index& item : by_trend_) {
        const float score = base(item);
        if (score < sinks[q]->threshold()) break;
        if (!find_entry(own, item)) sinks[q]->offer({&item, 1}, {&score, 1});
      }
    }
  }

  std::optional<Explanation> explain(const Query& query, Index item) const override {
    Explanation explanation{.base = base(item)};
    if (const auto place = find_entry(query.positive, item))
      explanation.terms.push_back({item, own_terms(query)[*place]});
    return explanation;
  }

  std::span<const float> fallback_scores() const override { return trends_; }

 private:
  float base(Index item) const { return trend_weight * trends_[item]; }

  /// c √r for each of the query's positives. Without times, c is the count.
  std::vector<float> own_terms(const Query& query) const {
    const SparseRow own = query.positive;
    const EventRow& events = query.events;
    std::vector<float> terms(own.values.begin(), own.values.end());
    if (!events.times.empty()) {
      std::ranges::fill(terms, 0);
      const double now = std::ranges::max(events.times);
      query.for_each_positive_event([&](std::size_t place, std::size_t event) {
        terms[place] +=
            static_cast<float>(least_weight + decay(now - events.times[event], half_life_));
      });
    }
    for (std::size_t i = 0; i < terms.size(); ++i) terms[i] *= returns_[own.indices[i]];
    return terms;
  }

  double half_life_;
  std::span<const float> returns_;
  std::span<const float> trends_;
  std::vector<Index> by_trend_;
};

}  // namespace

ModelDefinition definition() {
  return {.name = "repeat",
          .summary = "What a user will have again, and then what is trending",
          .task = Task::lists,
          .explains = Explains::everyone,
          .scales_out = true,
          .parameters = {half_life_parameter(
                             "half_life", "days in which a user's own event loses half its weight"),
                         half_life_parameter("trend_half_life", "the same for what is trending")},
          .uses_counts = [](const Settings& /*settings*/) { return true; },
          .memory = [](const Settings& /*settings*/,
                       const TrainingData& data) { return trend_memory(data); },
          .train = train,
          .open = open_as<RepeatScorer>};
}

}  // namespace sparserec::models::repeat
