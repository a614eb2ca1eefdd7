#include "recommend/training/sequences.hpp"

#include <algorithm>
#include <numeric>

#include "base/large_vector.hpp"
#include "base/loops.hpp"
#include "base/random.hpp"
#include "linalg/csr.hpp"

namespace sparserec {

Sequences::Sequences(const TrainingData& data, const Context& context, std::size_t stride)
    : items(data.items()), offsets(block_count(data.users(), stride) + 1) {
  const Events& events = data.all().events();
  const Interpretation meaning = data.interpretation();
  const std::size_t grain = row_grain(events.entries);
  const auto history_of = [&](std::size_t user) {
    return Query{.seen = data.all().matrix().row(user * stride),
                 .events = events.row(user * stride)};
  };
  parallel_each(context, size(), grain, [&](std::size_t user) {
    const Query query = history_of(user);
    for (std::size_t at = 0; at < query.events.size(); ++at)
      offsets[user + 1] += is_step(query, at, meaning) ? 1 : 0;
  });
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  resize_large(steps, offsets.back(), context);
  parallel_each(context, size(), grain, [&](std::size_t user) {
    const Query query = history_of(user);
    std::ranges::copy(latest_steps(query, query.events.size(), ties_of(data.all()), meaning),
                      steps.begin() + offsets[user]);
  });
}

std::vector<Index> Sequences::with_transitions() const {
  return indices_where<Index>(size(), [&](Index user) { return of(user).size() > 1; });
}

NextItemCases::NextItemCases(Sequences& sequences, std::size_t most, const Context& context)
    : users(sequences.with_transitions()) {
  Random(context.seed, "next-item users").shuffle(std::span(users));
  users.resize(std::min(users.size(), most));
  std::ranges::sort(users);
  Offset kept = 0;
  for (Index user = 0, next = 0; user < sequences.size(); ++user) {
    std::span<const Step> steps = sequences.of(user);
    if (next < users.size() && users[next] == user) {
      ++next;
      targets.push_back(steps.front().item);
      steps = steps.subspan(1);
      is_repeat.push_back(std::ranges::count(steps, targets.back(), &Step::item) > 0);
    }
    sequences.offsets[user] = kept;
    for (const Step step : steps) sequences.steps[kept++] = step;
  }
  sequences.offsets.back() = kept;
  sequences.steps.resize(kept);
}

}  // namespace sparserec
