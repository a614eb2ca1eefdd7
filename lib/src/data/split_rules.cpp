#include "data/split_rules.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <span>
#include <utility>

#include "base/all_reduce.hpp"
#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "base/random.hpp"
#include "data/counts.hpp"
#include "data/events.hpp"
#include "data/permutation.hpp"
#include "data/returns.hpp"
#include "linalg/csr.hpp"

namespace sparserec {
namespace {

constexpr std::size_t grain = 1 << 16;

template <class IsTested>
Parts test_where(Offset size, const Context& context, const IsTested& is_tested) {
  Parts parts = large_vector<Part>(size, context);
  parallel_for(context, parts.size(), grain, [&](Block block) {
    for (Offset at = block.begin; at < block.end; ++at) {
      parts[at] = is_tested(at) ? Part::test : Part::train;
    }
  });
  return parts;
}

/// A flag for each of `count` things, set on a random `share` of those that are eligible.
template <class IsEligible>
std::vector<bool> choose(Index count, double share, Random random, const IsEligible& is_eligible) {
  std::vector<Index> eligible = indices_where(count, is_eligible);
  random.shuffle(std::span(eligible));
  eligible.resize(share_of(eligible.size(), share));
  std::vector<bool> is_chosen(count);
  for (const Index i : eligible) is_chosen[i] = true;
  return is_chosen;
}

/// Tests the `count` entries of a row that have the highest keys.
template <class Key>
void test_highest(SparseView matrix, Index row, std::size_t count, Parts& parts, const Key& key) {
  std::vector<std::pair<std::uint64_t, Offset>> keyed;
  keyed.reserve(matrix.row_size(row));
  for (Offset at = matrix.offsets[row]; at < matrix.offsets[row + 1]; ++at) {
    keyed.emplace_back(key(at), at);
  }
  std::ranges::nth_element(keyed, keyed.begin() + count, std::greater{});
  for (std::size_t i = 0; i < count; ++i) parts[keyed[i].second] = Part::test;
}

[[noreturn]] void fail_for_times(const Ratings& ratings, std::string_view cause) {
  const std::string& source = ratings.provenance().source;
  fail(ErrorCode::bad_data,
       "{}{}no usable times to split by: {}. Use a random split, such as holdout; or, if the rows "
       "stand in order of time, ⟦split=last⟧ with ⟦ordered⟧.",
       source, source.empty() ? "" : ": ", cause);
}

void require_order_within_users(const Ratings& ratings, const Context& context) {
  if (ratings.is_ordered()) return;
  usable_times(ratings, context);
  bool has_two_times = false;
  for (Index user = 0; user < ratings.users().size() && !has_two_times; ++user) {
    has_two_times = times_vary(ratings.events().row(user).times, {});
  }
  if (total_count(has_two_times ? 1 : 0, context) == 0)
    fail_for_times(ratings, "no user has two different times");
}

/// Where the latest `count` times begin: `wanted` of the `ties` that equal `time` are among them.
struct Boundary {
  Time time = 0;
  Offset ties = 0;
  Offset wanted = 0;
};

/// A radix selection, which settles half of the time's bits in each pass and copies nothing.
Boundary find_boundary(std::span<const Time> times, Offset count, const Context& context) {
  constexpr int bits = 16;
  constexpr Time max_digit = (1 << bits) - 1;
  Boundary boundary{.wanted = count};
  for (const int shift : {bits, 0}) {
    std::vector<double> counts(max_digit + 1);
    for (const Time time : times) {
      const Time head = time >> shift;
      counts[head & max_digit] += head >> bits == boundary.time ? 1 : 0;
    }
    all_reduce(context, counts);
    Time digit = max_digit;
    while (counts[digit] < boundary.wanted) boundary.wanted -= counts[digit--];
    boundary.time = boundary.time << bits | digit;
    boundary.ties = counts[digit];
  }
  return boundary;
}

}  // namespace

Offset share_of(Offset count, double share) {
  return static_cast<Offset>(std::round(share * static_cast<double>(count)));
}

Parts hold_out_entries(const Ratings& ratings, Offset begin, Offset end, const Context& context) {
  const Shard own = shard_of(context, ratings.size());
  const Permutation shuffle(own.total, Random(context.seed, "held-out entries"));
  return test_where(ratings.size(), context,
                    [&](Offset at) { return shuffle(own.first + at) - begin < end - begin; });
}

Parts hold_out_last(const Ratings& ratings, std::size_t count, std::size_t revealed,
                    const Context& context) {
  require_order_within_users(ratings, context);
  const SparseView matrix = ratings.events().entries;
  const std::span<const Time> times = ratings.events().times;
  const Offset first = shard_of(context, matrix.entries()).first;
  const Random ties(context.seed, "equal times");
  // Equal keys go by place, which on ordered data is the order.
  const auto key = [&](Offset at) {
    const Offset time = times.empty() ? 0 : times[at];
    return time << 32 | (ratings.is_ordered() ? 0 : ties.at(first + at).bits() >> 32);
  };

  Parts parts(matrix.entries(), Part::train);
  const bool has_returns = ratings.contents().gross != nullptr;
  for_each_row(matrix, context, [&](Index user) {
    // Returns are not counted, and fall on whichever side of the cut their time puts them.
    const auto counts = [&](Offset at) { return !has_returns || !is_return(matrix.values[at]); };
    const auto order = [&](Offset at) {
      return std::pair(key(at) | (counts(at) || ratings.is_ordered() ? 0 : ~Time{0}), at);
    };
    std::vector<std::pair<Offset, Offset>> counted;
    const Offset end = matrix.offsets[user + 1];
    for (Offset at = matrix.offsets[user]; at < end; ++at) {
      if (counts(at)) counted.push_back(order(at));
    }
    if (counted.size() <= count + revealed) return;
    std::ranges::partial_sort(counted, counted.begin() + count + revealed, std::greater{});
    for (Offset at = matrix.offsets[user]; at < end; ++at) {
      if (order(at) >= counted[count + revealed - 1]) parts[at] = Part::history;
      if (order(at) >= counted[count - 1]) parts[at] = Part::test;
    }
  });
  return parts;
}

Parts hold_out_latest(const Ratings& ratings, Offset count, const Context& context) {
  const std::span<const Time> times = usable_times(ratings, context);
  const Boundary boundary = find_boundary(times, count, context);
  Parts parts =
      test_where(times.size(), context, [&](Offset at) { return times[at] > boundary.time; });
  const Permutation shuffle(boundary.ties, Random(context.seed, "equal times"));
  Offset tie = shard_of(context, std::ranges::count(times, boundary.time)).first;
  const SparseView log = ratings.events().entries;
  std::vector<Offset> tied;
  for (Index user = 0; user < log.rows; ++user) {
    tied.clear();
    std::size_t tested = 0;
    for (Offset at = log.offsets[user]; at < log.offsets[user + 1]; ++at) {
      if (times[at] != boundary.time) continue;
      tied.push_back(at);
      if (shuffle(tie++) >= boundary.wanted) continue;
      ++tested;
      if (!ratings.is_ordered()) parts[at] = Part::test;
    }
    // On ordered data chance decides only how many of a user's ties are tested.
    if (!ratings.is_ordered()) continue;
    for (const Offset at : std::span(tied).last(tested)) parts[at] = Part::test;
  }
  return parts;
}

Parts hold_out_from(const Ratings& ratings, Time start, const Context& context) {
  const std::span<const Time> times = usable_times(ratings, context);
  return test_where(times.size(), context, [&](Offset at) { return times[at] >= start; });
}

std::span<const Time> usable_times(const Ratings& ratings, const Context& context) {
  const std::span<const Time> times = ratings.events().times;
  if (times.empty()) {
    const std::string& likely = ratings.provenance().likely_time.marked();
    fail_for_times(ratings, likely.empty() ? "there is no time column" : likely);
  }
  if (!times_vary(times, context))
    fail_for_times(ratings, fmt::format("every time is {}", times[0]));
  return times;
}

Time time_of_latest(std::span<const Time> times, Offset count, const Context& context) {
  return find_boundary(times, count, context).time;
}

Parts hold_out_window(const Ratings& ratings, Window window, const Context& context) {
  const std::span<const Time> times = ratings.events().times;
  Parts parts =
      test_where(times.size(), context, [&](Offset at) { return times[at] >= window.begin; });
  parallel_each(context, parts.size(), grain, [&](Offset at) {
    if (times[at] >= window.end) parts[at] = Part::neither;
  });
  return parts;
}

Parts hold_out_users(const Ratings& ratings, double share, double history, const Context& context) {
  require_one_machine(context, "the split 'users'", "use another split");
  const bool is_ordered = ratings.is_ordered();
  const SparseView matrix = is_ordered ? ratings.events().entries : ratings.matrix();
  const std::span<const Time> times = ratings.events().times;
  const std::vector<bool> is_held =
      choose(matrix.rows, share, Random(context.seed, "held-out users"),
             [&](Index user) { return matrix.row_size(user) >= 2; });
  const Random order(context.seed, "revealed entries");
  const auto key = [&](Offset at) -> std::uint64_t {
    if (!is_ordered) return order.at(at).bits();
    return times.empty() ? 0 : times[at];
  };
  Parts parts(matrix.entries(), Part::train);
  for_each_row(matrix, context, [&](Index user) {
    if (!is_held[user]) return;
    const Offset size = matrix.row_size(user);
    const Offset revealed = std::clamp<Offset>(share_of(size, history), 1, size - 1);
    std::ranges::fill(std::span(parts).subspan(matrix.offsets[user], size), Part::history);
    test_highest(matrix, user, size - revealed, parts, key);
  });
  return parts;
}

Parts hold_out_items(const Ratings& ratings, double share, const Context& context) {
  const SparseView matrix = ratings.matrix();
  const std::vector<Index> sizes = count_entries(matrix, context).by_item;
  const std::vector<bool> is_held =
      choose(matrix.columns, share, Random(context.seed, "held-out items"),
             [&](Index item) { return sizes[item] > 0; });
  return test_where(ratings.size(), context,
                    [&](Offset at) { return is_held[matrix.indices[at]]; });
}

}  // namespace sparserec
