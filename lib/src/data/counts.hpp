// Counts of a users × items matrix, over all the users, wherever they are held.
#pragma once

#include <cmath>
#include <functional>
#include <numeric>
#include <span>
#include <vector>

#include "linalg/csr.hpp"

namespace sparserec {

/// The size of a matrix, not counting its empty rows and columns. Doubles, for use in rules.
struct Shape {
  double users = 0;
  double items = 0;
  double entries = 0;

  double per_user() const { return entries / users; }
  double per_item() const { return entries / items; }
  double density() const { return entries / (users * items); }
  /// The geometric mean of per_user() and per_item(), or 1 if there are no entries.
  double typical_count() const { return entries > 0 ? std::sqrt(per_user() * per_item()) : 1; }
};

struct Counts {
  std::vector<Index> by_item;
  Shape shape;
};

/// Completes the counts of one process's users.
Counts total_counts(std::span<const Index> by_item, double users, const Context& context);

/// Of the entries for which `holds(position)` is true.
template <class Predicate>
Counts count_entries(SparseView matrix, const Context& context, const Predicate& holds) {
  const auto users = parallel_sum<double>(context, matrix.rows, 1 << 14, [&](Block block) {
    double found = 0;
    for (Index user = block.begin; user < block.end; ++user) {
      Offset at = matrix.offsets[user];
      while (at < matrix.offsets[user + 1] && !holds(at)) ++at;
      found += at < matrix.offsets[user + 1];
    }
    return found;
  });
  return total_counts(count_by_column(matrix, context, holds), users, context);
}

Counts count_entries(SparseView matrix, const Context& context);

/// The sum of a count that each process takes of its own users.
Offset total_count(Offset own, const Context& context);
double total_sum(double own, const Context& context);

/// For each column, the sum of its values to the first or the second power.
std::vector<double> sum_by_column(SparseView matrix, const Context& context, int power = 1);

/// Σ term(value) over the entries.
template <class Term>
double sum_values(SparseView matrix, const Context& context, const Term& term) {
  const auto own = parallel_sum<double>(context, matrix.entries(), 1 << 16, [&](Block block) {
    const std::span<const float> values = matrix.values.subspan(block.begin, block.size());
    return std::transform_reduce(values.begin(), values.end(), 0.0, std::plus<double>(), term);
  });
  return total_sum(own, context);
}

}  // namespace sparserec
