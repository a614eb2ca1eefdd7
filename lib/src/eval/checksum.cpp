#include "eval/checksum.hpp"

#include <xxhash.h>

#include <bit>
#include <numeric>
#include <vector>

#include "base/all_reduce.hpp"
#include "base/parallel.hpp"
#include "base/random.hpp"

namespace sparserec {
namespace {

/// One pattern for both zeros, and one for every NaN.
std::uint64_t bits_of(float value) {
  return is_rated(value) ? std::bit_cast<std::uint32_t>(value + 0.0F) : ~std::uint32_t{0};
}

}  // namespace

std::uint64_t hash_text(std::string_view text) { return XXH3_64bits(text.data(), text.size()); }

std::uint64_t checksum(const Ratings& ratings, const Context& context) {
  const SparseView matrix = ratings.matrix();
  const std::span<const Time> times = ratings.times();
  std::vector<std::uint64_t> items(matrix.columns);
  for (Index item = 0; item < matrix.columns; ++item)
    items[item] = hash_text(ratings.items()[item]);
  const auto total = parallel_sum<std::uint64_t>(context, matrix.rows, 1024, [&](Block block) {
    std::uint64_t sum = 0;
    for (Index user = block.begin; user < block.end; ++user) {
      const std::uint64_t who = scramble(hash_text(ratings.users()[user]));
      for (Offset at = matrix.offsets[user]; at < matrix.offsets[user + 1]; ++at) {
        const std::uint64_t what =
            bits_of(matrix.values[at]) << 32 | (times.empty() ? 0 : times[at]);
        sum += scramble(scramble(who + items[matrix.indices[at]]) + what);
      }
    }
    return sum;
  });
  const std::vector<std::uint64_t> totals = all_gather(context, std::vector{total});
  return std::reduce(totals.begin(), totals.end());
}

DataRecord record_of(const Fold& fold, const Context& context) {
  DataRecord record{.users = static_cast<Index>(shard_of(context, fold.train.users().size()).total),
                    .items = fold.train.items().size(),
                    .interpretation = fold.train.interpretation()};
  const auto add = [&](const Ratings& part) {
    record.checksum += checksum(part, context);
    record.ratings += shard_of(context, part.size()).total;
  };
  add(fold.train);
  add(fold.test);
  if (fold.histories) add(*fold.histories);
  return record;
}

}  // namespace sparserec
