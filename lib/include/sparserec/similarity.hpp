// Similar items and similar users, straight from ratings. A measure is named by a SPEC, such as
// "cosine" or "pearson:shrinkage=50,min_overlap=3".
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sparserec/context.hpp"
#include "sparserec/parameter.hpp"
#include "sparserec/ratings.hpp"
#include "sparserec/sparse_matrix.hpp"

#pragma GCC visibility push(default)
namespace sparserec {

enum class Between { items, users };

struct SimilarityOptions {
  Between between = Between::items;
  std::string measure = "cosine";
  std::size_t count = 10;  ///< The most neighbours that one item or user gets.
  /// For all_neighbors: a user with more items, or between users an item with more users, counts
  /// by a sample of this many. 0 takes all. Without it only outliers are capped, with a notice.
  std::optional<std::size_t> max_links;
};

struct Neighbor {
  Index index = 0;  ///< Into Ratings::items() or Ratings::users().
  float score = 0;  ///< From −1 to 1.
};

/// A square matrix whose row r holds the scores of r's nearest neighbours. Ties go to the lower
/// index. Nothing is its own neighbour, or that of a row with which it shares too few entries.
SparseMatrix all_neighbors(const Ratings& ratings, const SimilarityOptions& options = {},
                           const Context& context = {});

/// One row of all_neighbors with no cap, up to rounding, most similar first and without the cost of
/// the others.
std::vector<Neighbor> neighbors_of(const Ratings& ratings, std::string_view id,
                                   const SimilarityOptions& options = {},
                                   const Context& context = {});

const std::vector<std::string>& similarity_names();
std::span<const Parameter> similarity_parameters(std::string_view name);
/// The SPEC with every parameter spelt out.
std::string resolve_similarity(std::string_view spec);

}  // namespace sparserec
#pragma GCC visibility pop
