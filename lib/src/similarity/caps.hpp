// A row with n entries joins n² pairs of columns, so one bot can cost more than all other users
// together. Such a row is cut down to a sample. A cap of 0 is none.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "similarity/entries.hpp"
#include "sparserec/context.hpp"
#include "sparserec/similarity.hpp"
#include "sparserec/sparse_matrix.hpp"

namespace sparserec {

/// The cap for rows of these sizes, or 0 unless a few long ones hold most of the pairs. It spares
/// every other row. docs/similarity.md states the rule.
std::size_t outlier_cap(std::span<const Index> sizes);

/// Tells of the users or items that are longer than the cap. `remedy` is the option that lifts it.
void report_cap(std::span<const Index> sizes, std::size_t cap, Between rows, const Ids& ids,
                std::string_view task, std::string_view remedy, const Context& context);

/// The `cap` entries of a row whose columns have the lowest hashes, in their order.
class RowSampler {
 public:
  explicit RowSampler(std::size_t cap) : cap_(cap) {}

  /// Valid until the next call. A row within the cap is returned as it is.
  SparseRow operator()(SparseRow row);

 private:
  std::size_t cap_;
  std::vector<Index> indices_;
  std::vector<float> values_;
};

SparseMatrix cap_rows(SparseMatrix matrix, std::size_t cap);
Entries cap_entries(Entries entries, std::size_t cap);
SparseMatrix cap_columns(SparseMatrix matrix, std::size_t cap, const Context& context);

}  // namespace sparserec
