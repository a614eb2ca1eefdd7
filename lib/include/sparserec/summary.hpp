#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "sparserec/ratings.hpp"

#pragma GCC visibility push(default)
namespace sparserec {

/// A bar of a histogram: one value, or the values from `low` to `high`.
struct ValueRange {
  float low = 0;
  float high = 0;
  Offset count = 0;

  bool is_single() const { return low == high; }
  void add(float value) { *this = {std::min(low, value), std::max(high, value), count + 1}; }
};

/// How the entries spread over the users, or over the items.
struct Activity {
  Index least = 0;
  Index median = 0;
  Index most = 0;
  Index with_none = 0;
  Index with_one = 0;
  double top_tenth_share = 0;  ///< Of all entries, in the busiest tenth of the users or items.
};

struct Summary {
  double density = 0;
  Offset unrated = 0;
  Offset liked = 0;
  /// Of the values that are ratings or counts, if there are any.
  std::optional<double> mean;
  std::optional<float> min;
  std::optional<float> max;
  std::vector<ValueRange> histogram;
  std::optional<Time> first_time;
  std::optional<Time> last_time;
  Activity users;
  Activity items;
  /// Two ids that are kept apart, though they differ only as "Dune" and "dune." or "7" and "7.0"
  /// do.
  std::optional<std::pair<std::string, std::string>> lookalike_ids;
};

Summary summarize(const Ratings& ratings);

}  // namespace sparserec
#pragma GCC visibility pop
