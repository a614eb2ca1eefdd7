#include "recommend/scorers/item_scores.hpp"

namespace sparserec {
namespace {

class ItemScorer final : public Scorer {
 public:
  explicit ItemScorer(std::span<const float> scores) : scores_(scores) {}

  void rank(std::span<const Query> /*queries*/, std::span<ScoreSink* const> sinks) const override {
    for (ScoreSink* const sink : sinks) sink->offer_run(0, scores_);
  }

  std::optional<Explanation> explain(const Query& /*query*/, Index item) const override {
    return Explanation{.base = scores_[item]};
  }

 private:
  std::span<const float> scores_;
};

class BiasScorer final : public Scorer {
 public:
  explicit BiasScorer(const Baseline& baseline) : baseline_(baseline) {}

  void predict(const Query& query, std::span<const Index> items,
               std::span<float> ratings) const override {
    const double offset = baseline_.offset(query.rated);
    for (std::size_t i = 0; i < items.size(); ++i) {
      ratings[i] = static_cast<float>(offset + baseline_.items[items[i]]);
    }
  }

  void rank(std::span<const Query> queries, std::span<ScoreSink* const> sinks) const override {
    rank_by_predictions(baseline_.items.size(), queries, sinks);
  }

  std::optional<Explanation> explain(const Query& query, Index item) const override {
    Explanation explanation{.base = baseline_.mean + baseline_.items[item]};
    const SparseRow rated = query.rated;
    for (std::size_t j = 0; j < rated.size(); ++j) {
      const double share = baseline_.deviation(rated, j) / (baseline_.user_reg + rated.size());
      explanation.terms.push_back({rated.indices[j], share});
    }
    return explanation;
  }

 private:
  Baseline baseline_;
};

}  // namespace

std::unique_ptr<Scorer> item_scorer(std::span<const float> scores) {
  return std::make_unique<ItemScorer>(scores);
}

std::unique_ptr<Scorer> bias_scorer(const Baseline& baseline) {
  return std::make_unique<BiasScorer>(baseline);
}

}  // namespace sparserec
