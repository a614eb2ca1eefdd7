#include "linalg/counting_sort.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/parallel.hpp"

namespace sparserec {

std::size_t CountingSort::stripes_for(Offset entries, Index keys, const Context& context) {
  const std::size_t affordable = 1 + entries / (4 * (keys + Offset{4096}));
  // Cancellation waits for a stripe, so none is very long.
  return std::min(affordable, std::max<std::size_t>(2 * worker_count(context), entries >> 22));
}

CountingSort::CountingSort(std::size_t stripes, Index keys, const Context& context,
                           FunctionRef<void(std::size_t, std::span<Offset>)> count)
    : offsets(keys + Offset{1}), places(stripes) {
  parallel_for(context, stripes, 1, [&](Block stripe) {
    places[stripe.number].resize(keys);
    count(stripe.number, places[stripe.number]);
  });
  constexpr std::size_t grain = 4096;
  parallel_for(context, keys, grain, [&](Block block) {
    for (std::vector<Offset>& own : places) {
      for (std::size_t key = block.begin; key < block.end; ++key) {
        offsets[key + 1] += std::exchange(own[key], offsets[key + 1]);
      }
    }
  });
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  parallel_for(context, stripes, 1, [&](Block stripe) {
    std::vector<Offset>& own = places[stripe.number];
    std::ranges::transform(own, offsets, own.begin(), std::plus());
  });
}

}  // namespace sparserec
