#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "linalg/top_k.hpp"
#include "recommend/item_set.hpp"
#include "recommend/recipe.hpp"
#include "recommend/scorer.hpp"
#include "recommend/variety.hpp"

namespace sparserec {

/// Which items a list may hold. Each span ascends.
struct Filter {
  std::span<const Index> seen;
  std::span<const Index> excluded;
  std::optional<std::span<const Index>> only;
  const Filter* outer = nullptr;  ///< One that must admit the item too.
  const ItemSet* allowed = nullptr;
  const Variety* variety = nullptr;

  bool admits(Index item) const;
};

/// Keeps the best `count` of the items offered that pass the filter and have enough evidence.
class Shortlist final : public ScoreSink {
 public:
  /// `tie_seed` and `popularity` are the TieOrder.
  Shortlist(std::size_t count, const Filter& filter, Recipe::Evidence evidence = {},
            std::optional<std::uint64_t> tie_seed = {}, std::span<const Index> popularity = {});

  void offer(std::span<const Index> items, std::span<const float> scores) override;
  void offer_run(Index first, std::span<const float> scores) override;
  float threshold() const override { return selector_.threshold(); }

  void consider(Index item, float score);
  /// While the list is short, the lowest score that it would hold with no filter but `seen`.
  float lowest_score() const { return lowest_score_; }
  /// Best first.
  std::vector<Ranked> take() && { return selector_.ranked(); }

 private:
  Filter filter_;
  Recipe::Evidence evidence_;
  Selector selector_;
  float lowest_score_ = INFINITY;
};

}  // namespace sparserec
