#include "eval/checksum.hpp"

#include <xxhash.h>

#include <array>
#include <bit>
#include <numeric>
#include <vector>

#include "base/all_reduce.hpp"
#include "base/parallel.hpp"
#include "base/random.hpp"
#include "data/counts.hpp"
#include "data/repeats.hpp"

namespace sparserec {
namespace {

/// One pattern for both zeros, and one for every NaN.
std::uint64_t bits_of(float value) {
  return is_rated(value) ? std::bit_cast<std::uint32_t>(value + 0.0F) : ~std::uint32_t{0};
}

/// Of `hash(user, position, a hash of the two ids)` over the entries of all the users.
template <class Hash>
std::uint64_t sum_of_hashes(const Ratings& ratings, const Context& context, const Hash& hash) {
  const SparseView matrix = ratings.matrix();
  std::vector<std::uint64_t> items(matrix.columns);
  for (Index item = 0; item < matrix.columns; ++item)
    items[item] = hash_text(ratings.items()[item]);
  const auto own = parallel_sum<std::uint64_t>(context, matrix.rows, 1024, [&](Block block) {
    std::uint64_t sum = 0;
    for (Index user = block.begin; user < block.end; ++user) {
      const std::uint64_t who = scramble(hash_text(ratings.users()[user]));
      for (Offset at = matrix.offsets[user]; at < matrix.offsets[user + 1]; ++at) {
        sum += hash(user, at, scramble(who + items[matrix.indices[at]]));
      }
    }
    return sum;
  });
  const std::vector<std::uint64_t> sums = all_gather(context, std::vector{own});
  return std::reduce(sums.begin(), sums.end());
}

Time time_at(const Ratings& ratings, Offset at) {
  return ratings.times().empty() ? 0 : ratings.times()[at];
}

std::uint64_t hash_entry(std::uint64_t pair, float value, Time time) {
  return scramble(pair + (bits_of(value) << 32 | time));
}

/// What merging the repeats of a cut in time back into their training pairs adds to the checksum.
std::uint64_t checksum_of_repeats(const Ratings& train, const Ratings& later,
                                  const Context& context) {
  return sum_of_hashes(
      later, context, [&](Index user, Offset at, std::uint64_t pair) -> std::uint64_t {
        const auto found = find_entry(train.matrix().row(user), later.matrix().indices[at]);
        if (!found) return 0;
        const Offset earlier = train.matrix().offsets[user] + *found;
        const std::array values{train.matrix().values[earlier], later.matrix().values[at]};
        return hash_entry(pair, merged_value(values, train.interpretation().feedback),
                          time_at(later, at)) -
               hash_entry(pair, values[0], time_at(train, earlier));
      });
}

}  // namespace

std::uint64_t hash_text(std::string_view text) { return XXH3_64bits(text.data(), text.size()); }

std::uint64_t checksum(const Ratings& ratings, const Context& context) {
  return sum_of_hashes(ratings, context, [&](Index /*user*/, Offset at, std::uint64_t pair) {
    return hash_entry(pair, ratings.matrix().values[at], time_at(ratings, at));
  });
}

DataRecord record_of(const Split& split, const Fold& fold, const Context& context) {
  DataRecord record{.users = static_cast<Index>(total_count(fold.train.users().size(), context)),
                    .items = fold.train.items().size(),
                    .interpretation = fold.train.interpretation()};
  const auto add = [&](const Ratings& part) {
    record.readers.restrict_to(part.provenance().readers);
    record.checksum += checksum(part, context);
    record.ratings += total_count(part.size(), context);
  };
  if (split.whole()) {
    record.users = static_cast<Index>(total_count(split.whole()->users().size(), context));
    record.items = split.whole()->items().size();
    add(*split.whole());
    return record;
  }
  add(fold.train);
  add(fold.test);
  if (fold.histories) add(*fold.histories);
  if (!fold.cut_in_time.empty() && fold.with_repeats)
    record.checksum += checksum_of_repeats(fold.train, *fold.with_repeats, context);
  return record;
}

}  // namespace sparserec
