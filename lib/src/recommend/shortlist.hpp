#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "recommend/recipe.hpp"
#include "recommend/scorer.hpp"

namespace sparserec {

struct Ranked {
  Index item = 0;
  float score = 0;
  bool fallback = false;

  bool operator==(const Ranked&) const = default;
};

/// Which items a list may hold. Each span ascends.
struct Filter {
  std::span<const Index> seen;
  std::span<const Index> excluded;
  std::optional<std::span<const Index>> only;

  bool admits(Index item) const;
};

/// Keeps the best `count` of the items offered that pass the filter and have enough evidence.
class Shortlist final : public ScoreSink {
 public:
  /// Equal scores go in the order of a hash under `tie_seed`, or without one by `popularity`, if
  /// given, and then in the order of ids.
  Shortlist(std::size_t count, const Filter& filter, Recipe::Evidence evidence = {},
            std::optional<std::uint64_t> tie_seed = {}, std::span<const Index> popularity = {});

  void offer(std::span<const Index> items, std::span<const float> scores) override;
  void offer_run(Index first, std::span<const float> scores) override;
  float threshold() const override { return threshold_; }

  void consider(Index item, float score);
  /// Best first.
  std::vector<Ranked> take() &&;

 private:
  struct Entry {
    float score;
    Index item;
  };

  bool is_better(Entry a, Entry b) const;

  std::size_t count_;
  Filter filter_;
  Recipe::Evidence evidence_;
  std::optional<std::uint64_t> tie_seed_;
  std::span<const Index> popularity_;
  float threshold_;
  std::vector<Entry> heap_;  // The worst is on top.
};

}  // namespace sparserec
