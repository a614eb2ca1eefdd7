// A graph filter as a sparse table, with no power of P formed. The singular vectors carry the top
// of the spectrum exactly, and on the small eigenvalues that are left g is close to a line:
//
//   g(P) ≈ g(0) I + b P + V [g(Σ²) − g(0) − b Σ²] Vᵀ
#pragma once

#include <cstddef>
#include <span>

#include "recommend/scorers/graph_filter.hpp"

namespace sparserec {

/// Each item's `stored` weights of largest size. `singular_values` are those of the filter's V.
SparseMatrix filter_table(GraphFilter filter, std::span<const double> singular_values,
                          std::size_t stored, const Context& context);

}  // namespace sparserec
