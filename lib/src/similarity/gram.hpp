// The best entries of each row of A Aᵀ under an overlap formula, where most pairs of rows overlap.
//
// Rows stand in order of work, and are taken a tile at a time. A tile meets only the lighter rows,
// and each score serves both rows of its pair. Columns stand in panels, fullest first. Where a
// tile has many entries in a panel it is spread out dense, and the lighter rows stream past it
// under vector instructions. Elsewhere each of its entries visits the others of its column.
#pragma once

#include "similarity/product.hpp"

namespace sparserec {

/// Whether scoring every pair costs little beside the multiplications themselves.
bool has_dense_gram(const Schedule& schedule);

/// About what top_k_gram holds beside its rows, or 0 if so few multiplications do not call for it.
double gram_memory(double rows, double multiplications, std::size_t kept, const Context& context);

/// `rescore` must go by a rule that is the same for both rows of a pair.
SparseMatrix top_k_gram(SparseMatrix rows, const Schedule& schedule, kernels::Formula formula,
                        const kernels::Support& support, TopK top, const Context& context,
                        Rescore rescore);

}  // namespace sparserec
