#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/fail.hpp"
#include "recommend/item_set.hpp"
#include "recommend/query.hpp"

namespace sparserec {

/// Takes one query's scores as they are computed, so that no users × items array exists.
class ScoreSink {
 public:
  virtual ~ScoreSink() = default;

  /// Each item is offered at most once.
  virtual void offer(std::span<const Index> items, std::span<const float> scores) = 0;
  /// The scores of items first, first + 1, and so on.
  virtual void offer_run(Index first, std::span<const float> scores) = 0;
  /// Scores below this are of no interest, and need not be offered.
  virtual float threshold() const { return -std::numeric_limits<float>::infinity(); }
};

/// Keeps every score. An item that was not offered has NaN.
class ScoreArray final : public ScoreSink {
 public:
  explicit ScoreArray(Index items) : scores_(items, std::numeric_limits<float>::quiet_NaN()) {}

  void offer(std::span<const Index> items, std::span<const float> scores) override {
    for (std::size_t i = 0; i < items.size(); ++i) scores_[items[i]] = scores[i];
  }
  void offer_run(Index first, std::span<const float> scores) override {
    std::ranges::copy(scores, scores_.begin() + first);
  }
  std::span<const float> scores() const { return scores_; }

 private:
  std::vector<float> scores_;
};

/// In place of a rating that a scorer has nothing to base on. The baseline then answers, flagged.
inline constexpr float no_estimate = std::numeric_limits<float>::quiet_NaN();

/// A list score as a sum: `base`, which no history changes, and terms.
struct Explanation {
  struct Term {
    Index item;  ///< Of the history, or `no_index` for a term that is of no one item.
    double contribution;
    std::string label = {};  ///< What it stands for, unless that is the item's link to this one.
  };

  double base = 0;
  std::vector<Term> terms;
};

/// How a fitted model answers. Immutable: every method may run on many threads at once, each call
/// on the thread that made it. Fallbacks, filters and clipping are the caller's work.
class Scorer {
 public:
  virtual ~Scorer() = default;

  /// Unclipped ratings, or `no_estimate`. The query has at least one rating; items come in any
  /// order. Only models that predict ratings are asked.
  virtual void predict(const Query& /*query*/, std::span<const Index> /*items*/,
                       std::span<float> /*ratings*/) const {
    fail(ErrorCode::unsupported, "this model ranks items and does not predict ratings");
  }

  /// Offers each query's list scores to its sink; popular items fill in for those not offered. A
  /// query's scores must not depend on the rest of the batch. Each has a rated entry (for a model
  /// of ratings alone) or a positive one (for any other).
  virtual void rank(std::span<const Query> queries, std::span<ScoreSink* const> sinks) const = 0;

  /// A rank() that offers only these items, with the same scores, and is faster for having prepared
  /// them. It lives no longer than the scorer. Empty if there is nothing to gain.
  using Rank = std::function<void(std::span<const Query>, std::span<ScoreSink* const>)>;
  virtual Rank rank_among(const ItemSet& /*items*/) const { return {}; }

  /// The most queries that rank() should get at once.
  virtual std::size_t batch_size() const { return 32; }

  /// Nothing if this query's scores are not linear in its history.
  virtual std::optional<Explanation> explain(const Query& /*query*/, Index /*item*/) const {
    return std::nullopt;
  }

  /// Offer similarities, or return false if the model has no such notion.
  virtual bool similar_items(Index /*item*/, ScoreSink& /*sink*/) const { return false; }
  virtual bool similar_users(const Query& /*query*/, ScoreSink& /*sink*/) const { return false; }
  /// similar_items for at most batch_size() items, each with its sink.
  virtual bool similar_to_each(std::span<const Index> items,
                               std::span<ScoreSink* const> sinks) const {
    for (std::size_t i = 0; i < items.size(); ++i) {
      if (!similar_items(items[i], *sinks[i])) return false;
    }
    return true;
  }

  /// For each item, a score from 0 to 1 that stands in for its popularity wherever that fills a
  /// list, as for a stranger. Empty if the model has none.
  virtual std::span<const float> fallback_scores() const { return {}; }

  /// True if answering one user takes the histories of the others.
  virtual bool needs_histories() const { return false; }
};

}  // namespace sparserec
