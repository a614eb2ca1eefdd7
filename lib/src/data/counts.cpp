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

Offset total_count(Offset own, const Context& context) { return shard_of(context, own).total; }

double total_sum(double own, const Context& context) { return sum_over_ranks(context, own); }

}  // namespace sparserec
