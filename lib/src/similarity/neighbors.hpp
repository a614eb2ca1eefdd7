// Each item's best other items, by whichever method suits the data. The items are the columns of a
// matrix, and on a cluster each process holds some of its rows. Values must be finite.
#pragma once

#include "similarity/entries.hpp"
#include "similarity/measure.hpp"

namespace sparserec {

SparseMatrix column_neighbors(Entries entries, const Measure& measure, TopK top,
                              const Context& context);

/// The best entries of each row of by_item × by_user, off the diagonal.
SparseMatrix product_neighbors(SparseMatrix by_item, SparseMatrix by_user, TopK top,
                               const Context& context);

}  // namespace sparserec
