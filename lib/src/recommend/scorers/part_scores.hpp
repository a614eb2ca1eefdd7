// The scores of an ensemble's parts, on one scale: for each query and part, the mean of the unseen
// items is 0 and the best of them is 1.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "base/function_ref.hpp"
#include "base/matrix.hpp"
#include "recommend/recipe.hpp"

namespace sparserec {

/// A fitted model within another. It keeps views of its arrays.
struct FittedPart {
  Recipe recipe;
  std::shared_ptr<const Scorer> scorer;
};

/// One query's. Only the items that some part scores, and those of the history, have a place, so
/// the cost does not follow the size of the catalogue.
struct PartScores {
  std::vector<Index> items;   ///< Those of the history come first, in their order.
  Matrix values;              ///< parts × items. NaN where a part has no score.
  std::vector<float> lowest;  ///< For each part, and at most 0.
  std::vector<Index> places;  ///< For every item of the catalogue, 1 + its place, or 0.

  std::optional<std::size_t> place(Index item) const {
    return places[item] == 0 ? std::nullopt : std::optional<std::size_t>(places[item] - 1);
  }
};

/// The queries that the parts should get at once.
inline constexpr std::size_t ensemble_batch = 16;

/// Whether each part of a very large catalogue nominates only its best few thousand unseen items. A
/// long history reaches many more, which cost time and have little chance.
enum class Nominees { all, best };

void score_parts(std::span<const FittedPart> parts, const Catalogue& catalogue, Nominees nominees,
                 std::span<const Query> queries,
                 FunctionRef<void(std::size_t query, const PartScores&)> take);

/// What score_parts holds on one thread, at most.
inline double part_scores_memory(double parts, double items) {
  return items * (8 + parts * (4 + 8 * ensemble_batch));
}

}  // namespace sparserec
