#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "sparserec/ratings.hpp"

namespace sparserec {

/// When some items would be rated, for a model whose predictions depend on the time.
struct Timestamps {
  std::span<const Index> items;  ///< Ascending.
  std::span<const Time> times;   ///< One for each.

  std::optional<Time> find(Index item) const {
    const auto found = std::ranges::lower_bound(items, item);
    if (found == items.end() || *found != item) return std::nullopt;
    return times[found - items.begin()];
  }
};

/// A history in the three forms that scorers want, and whose it is.
struct Query {
  /// A user of the training data, whose stored state may be used. Without one, fold in.
  std::optional<Index> user;
  SparseRow seen;      ///< Everything. Some values may be `unrated`.
  SparseRow rated;     ///< The entries with a value.
  SparseRow positive;  ///< All but the disliked. Values are counts on implicit data, else 1.
  Timestamps timestamps;
};

/// Holds what a query points to, until the next call of make().
class QueryStorage {
 public:
  Query make(std::optional<Index> user, SparseRow seen, const Interpretation& interpretation);

 private:
  std::vector<Index> indices_;
  std::vector<float> values_;
};

inline Query QueryStorage::make(std::optional<Index> user, SparseRow seen,
                                const Interpretation& interpretation) {
  indices_.resize(2 * seen.size());
  values_.resize(2 * seen.size());
  std::size_t rated_end = 0;
  std::size_t positive_end = seen.size();
  for (std::size_t i = 0; i < seen.size(); ++i) {
    const float value = seen.values[i];
    indices_[rated_end] = indices_[positive_end] = seen.indices[i];
    values_[rated_end] = value;
    values_[positive_end] = interpretation.is_explicit() || !is_rated(value) ? 1 : value;
    rated_end += is_rated(value);
    positive_end += !interpretation.is_disliked(value);
  }
  const auto part = [&](std::size_t begin, std::size_t end) {
    return SparseRow{{indices_.data() + begin, end - begin}, {values_.data() + begin, end - begin}};
  };
  return {user, seen, part(0, rated_end), part(seen.size(), positive_end)};
}

}  // namespace sparserec
