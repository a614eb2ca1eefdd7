#pragma once

#include <optional>
#include <span>

#include "recommend/scorer.hpp"
#include "recommend/stored_model.hpp"

namespace sparserec {

/// Gives everyone the scores in the array "item.scores".
class CommonListScorer : public Scorer {
 public:
  explicit CommonListScorer(const StoredModel& model)
      : scores_(model.values(Per::item, "item.scores")) {}

  void rank(std::span<const Query> /*queries*/, std::span<ScoreSink* const> sinks) const override {
    for (ScoreSink* const sink : sinks) sink->offer_run(0, scores_);
  }

  std::optional<Explanation> explain(const Query& /*query*/, Index item) const override {
    return Explanation{.base = scores_[item]};
  }

 protected:
  std::span<const float> scores_;
};

}  // namespace sparserec
