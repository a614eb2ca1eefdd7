// A test user's events, told to a model one at a time.
#pragma once

#include <cstddef>
#include <vector>

#include "data/reindex.hpp"
#include "recommend/query.hpp"

namespace sparserec {

/// All of one user's events in a fold, oldest first.
struct Session {
  /// Equal times go by part: training, histories, test. Within a part they keep their order, or
  /// if it has none they go by `seed`.
  Session(const Fold& fold, Index user, std::uint64_t seed);

  std::size_t size() const { return items.size(); }

  std::vector<Index> items;
  std::vector<float> values;
  std::vector<Time> times;  ///< One for each, or none.
  std::vector<bool> is_tested;
};

/// The places of the tested events that are liked and follow some other, and are no repeats unless
/// those count.
std::vector<Index> prefix_targets(const Session& session, const Interpretation& meaning,
                                  bool keeps_seen);

/// A session's history as it grows, under a model's own items. Nothing is sorted or merged twice.
class GrowingHistory {
 public:
  /// Where a query's own arrays stay.
  struct Snapshot {
    std::vector<Index> items;
    std::vector<float> values;
    QueryStorage storage;
  };

  GrowingHistory(Session session, const Renumbering& items, const Interpretation& meaning);

  /// Of the session's first `count` events, which is no fewer than last time. It lasts as long as
  /// both this and the snapshot do.
  Query query(std::size_t count, Snapshot& snapshot);

 private:
  Session session_;  // Its first `known_` events are those taken that the model knows, renumbered.
  const Renumbering& items_;
  Interpretation meaning_;
  std::size_t taken_ = 0;
  std::size_t known_ = 0;
  std::vector<Index> seen_items_;
  std::vector<float> seen_values_;
};

}  // namespace sparserec
