#include "data/counts.hpp"

#include "base/all_reduce.hpp"

namespace sparserec {

Counts total_counts(std::span<const Index> by_item, double users, const Context& context) {
  std::vector<double> sums(by_item.begin(), by_item.end());
  all_reduce(context, sums);
  Counts counts{{sums.begin(), sums.end()}, {.users = sum_over_ranks(context, users)}};
  for (const double count : sums) {
    counts.shape.items += count > 0;
    counts.shape.entries += count;
  }
  return counts;
}

Counts count_entries(SparseView matrix, const Context& context) {
  return count_entries(matrix, context, [](Offset /*at*/) { return true; });
}

std::vector<double> sum_by_column(SparseView matrix, const Context& context, int power) {
  std::vector<double> sums(matrix.columns);
  for_each_entry_by_column(matrix, context, [&](Index /*row*/, Offset at) {
    const double value = matrix.values[at];
    sums[matrix.indices[at]] += power == 2 ? value * value : value;
  });
  all_reduce(context, sums);
  return sums;
}

Offset total_count(Offset own, const Context& context) { return shard_of(context, own).total; }

double total_sum(double own, const Context& context) { return sum_over_ranks(context, own); }

}  // namespace sparserec
