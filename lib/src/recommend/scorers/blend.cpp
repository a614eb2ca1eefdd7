#include "recommend/scorers/blend.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace sparserec {
namespace {

/// Validation parts say little about unrated items, so a part that can score them always does.
constexpr float least_unrated_weight = 0.05F;

class BlendScorer final : public Scorer {
 public:
  BlendScorer(std::vector<WeightedPart> parts, const Baseline& baseline, const Catalogue& catalogue)
      : parts_(std::move(parts)), baseline_(baseline), catalogue_(catalogue) {
    for (const WeightedPart& part : parts_) by_weight_.push_back(&part);
    std::ranges::sort(by_weight_, {}, [](const WeightedPart* part) {
      return std::pair(-part->weights.list, part);
    });
    has_unrated_ = std::ranges::count(catalogue.support, 0U) > 0;
  }

  void predict(const Query& query, std::span<const Index> items,
               std::span<float> ratings) const override {
    const double offset = baseline_.offset(query.rated);
    std::ranges::fill(ratings, no_estimate);
    for (const auto& [part, weights] : parts_) {
      if (weights.rating == 0) continue;
      const std::vector<float> estimates =
          part.recipe().predict(part.scorer(), catalogue_, query, items);
      for (std::size_t i = 0; i < items.size(); ++i) {
        if (std::isnan(estimates[i])) continue;
        const double base = offset + baseline_.items[items[i]];
        const double so_far = std::isnan(ratings[i]) ? base : ratings[i];
        ratings[i] = static_cast<float>(so_far + weights.rating * (estimates[i] - base));
      }
    }
  }

  void rank(std::span<const Query> queries, std::span<ScoreSink* const> sinks) const override {
    std::vector<Totals> totals(queries.size(), Totals(catalogue_.items));
    for (const auto& [part, weights] : parts_) {
      const bool is_needed = has_unrated_ && part.recipe().definition().scores_unrated_items;
      if (weights.list == 0 && !is_needed) continue;
      const std::vector<BlendPart::Scores> part_scores = part.scores(queries);
      for (std::size_t q = 0; q < queries.size(); ++q) add(part_scores[q], weights.list, totals[q]);
    }
    std::vector<Index> items(catalogue_.items);
    for (std::size_t q = 0; q < queries.size(); ++q) {
      std::vector<float>& sums = totals[q].sums;
      std::size_t kept = 0;
      for (Index item = 0; item < catalogue_.items; ++item) {
        items[kept] = item;
        sums[kept] = sums[item];
        kept += totals[q].is_scored[item];
      }
      sinks[q]->offer({items.data(), kept}, {sums.data(), kept});
    }
  }

  std::size_t batch_size() const override { return blend_batch; }

  bool similar_items(Index item, ScoreSink& sink) const override {
    return std::ranges::any_of(by_weight_, [&](const WeightedPart* one) {
      const bool knows_item =
          catalogue_.support[item] > 0 || one->part.recipe().definition().scores_unrated_items;
      return knows_item && one->part.scorer().similar_items(item, sink);
    });
  }

  bool similar_users(const Query& query, ScoreSink& sink) const override {
    return std::ranges::any_of(by_weight_, [&](const WeightedPart* one) {
      return one->part.recipe().can_rank(query) && one->part.scorer().similar_users(query, sink);
    });
  }

  bool needs_histories() const override {
    return std::ranges::any_of(
        parts_, [](const WeightedPart& one) { return one.part.scorer().needs_histories(); });
  }

 private:
  struct Totals {
    explicit Totals(Index items) : sums(items), is_scored(items) {}

    std::vector<float> sums;
    std::vector<Index> is_scored;  // As wide as the sums, so that the loop vectorises.
  };

  /// Having no score for an item counts against it, unless nobody has rated it.
  void add(const BlendPart::Scores& own, float weight, Totals& totals) const {
    const float unrated_weight = std::max(weight, least_unrated_weight);
    for (Index item = 0; item < catalogue_.items; ++item) {
      const bool is_rated = catalogue_.support[item] > 0;
      const float score = own.values[item];
      const float stand_in = is_rated ? own.lowest : 0;
      const float w = is_rated ? weight : unrated_weight;
      totals.sums[item] += w * (std::isnan(score) ? stand_in : score);
      totals.is_scored[item] |= w > 0 && !std::isnan(score);
    }
  }

  std::vector<WeightedPart> parts_;
  std::vector<const WeightedPart*> by_weight_;
  Baseline baseline_;
  Catalogue catalogue_;
  bool has_unrated_ = false;
};

}  // namespace

BlendPart::BlendPart(Recipe recipe, const Arrays& arrays, const Catalogue& catalogue,
                     const DeclareTable& declare)
    : recipe_(std::move(recipe)),
      catalogue_(catalogue),
      scorer_(recipe_.open(arrays, catalogue, declare)) {}

std::vector<BlendPart::Scores> BlendPart::scores(std::span<const Query> queries) const {
  std::vector<ScoreArray> raw(queries.size(), ScoreArray(catalogue_.items));
  std::vector<Query> asked;
  std::vector<ScoreSink*> sinks;
  for (std::size_t q = 0; q < queries.size(); ++q) {
    if (!recipe_.can_rank(queries[q])) continue;
    asked.push_back(queries[q]);
    sinks.push_back(&raw[q]);
  }
  for (std::size_t first = 0; first < asked.size(); first += scorer_->batch_size()) {
    const std::size_t count = std::min(scorer_->batch_size(), asked.size() - first);
    scorer_->rank({&asked[first], count}, {&sinks[first], count});
  }
  std::vector<Scores> all(queries.size());
  for (std::size_t q = 0; q < queries.size(); ++q) {
    all[q] = normalized(raw[q].scores(), queries[q].seen);
  }
  return all;
}

BlendPart::Scores BlendPart::normalized(std::span<const float> scores, SparseRow seen) const {
  const Recipe::Evidence evidence = recipe_.evidence(catalogue_);
  Scores own{std::vector<float>(scores.size())};
  const auto take = [&](Index item) {
    own.values[item] = evidence.counts[item] >= evidence.minimum ? scores[item] : no_estimate;
  };
  for (Index item = 0; item < scores.size(); ++item) take(item);
  for (const Index item : seen.indices) own.values[item] = no_estimate;

  double sum = 0;
  std::size_t count = 0;
  float low = INFINITY;
  float high = -INFINITY;
  for (const float score : own.values) {
    if (std::isnan(score)) continue;
    sum += score;
    ++count;
    low = std::min(low, score);
    high = std::max(high, score);
  }
  for (const Index item : seen.indices) take(item);
  if (count == 0) return own;

  // Scores that are all alike are all the best.
  const double mean = sum / count;
  const double scale = low < high && mean < high ? 1 / (high - mean) : 0;
  for (float& score : own.values) score = static_cast<float>(1 + (score - high) * scale);
  own.lowest = std::min<float>(1 + (low - high) * scale, 0);
  return own;
}

std::unique_ptr<Scorer> blend_scorer(std::vector<WeightedPart> parts, const Baseline& baseline,
                                     const Catalogue& catalogue) {
  return std::make_unique<BlendScorer>(std::move(parts), baseline, catalogue);
}

}  // namespace sparserec
