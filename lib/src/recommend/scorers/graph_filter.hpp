// s_u = r_u [D^−β g(P) + E V Wᵀ] D^β: a polynomial of the item graph P = NᵀN, which is never
// formed, plus a term of low rank. E is diagonal, and r_u is 1, or its decay, for each positive
// item.
#pragma once

#include <memory>
#include <vector>

#include "base/matrix.hpp"
#include "recommend/model_definition.hpp"

namespace sparserec {

struct GraphFilter {
  SparseMatrix by_user;               ///< N
  SparseMatrix by_item;               ///< Nᵀ
  std::vector<double> polynomial;     ///< g's coefficients, from the constant up: two or more.
  std::vector<float> scales;          ///< D^β
  std::vector<float> history_scales;  ///< E
  Matrix history_vectors;             ///< V
  Matrix item_vectors;                ///< W; left empty if it is V.
};

Arrays store_graph_filter(GraphFilter filter);

/// Items that the filter does not reach are left to the fallback.
std::unique_ptr<Scorer> graph_filter_scorer(const StoredModel& model);

}  // namespace sparserec
