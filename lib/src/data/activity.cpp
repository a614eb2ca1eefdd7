#include "data/activity.hpp"

#include <algorithm>
#include <utility>

#include "base/all_reduce.hpp"
#include "data/counts.hpp"

namespace sparserec {
namespace {

/// Takes the counts of the named out of `counts`.
std::vector<double> take_named(const Ids& ids, std::span<const std::string> named,
                               std::span<Index> counts) {
  return mapped(named, [&](const std::string& id) -> double {
    const std::optional<Index> index = ids.find(id);
    return index ? std::exchange(counts[*index], 0) : 0;
  });
}

}  // namespace

IdActivity user_activity(const Log& log, std::span<const std::string> named,
                         const Context& context) {
  const SparseView events = log.events.entries;
  std::vector<Index> counts(events.rows + Offset{1});
  for (Index user = 0; user < events.rows; ++user) counts[user] = events.row_size(user);
  std::vector<double> own = take_named(log.users, named, counts);
  all_reduce(context, own);
  return {{own.begin(), own.end()},
          std::ranges::max(all_gather(context, std::vector{std::ranges::max(counts)})),
          total_count(events.entries(), context),
          total_count(events.rows, context)};
}

IdActivity item_activity(const Log& log, std::span<const std::string> named,
                         const Context& context) {
  const SparseView events = log.events.entries;
  IdActivity activity{std::vector<Offset>(named.size()), 0, total_count(events.entries(), context),
                      log.items.size()};
  if (std::ranges::none_of(named,
                           [&](const std::string& id) { return log.items.find(id).has_value(); }))
    return activity;
  std::vector<Index> counts = count_entries(events, context).by_item;
  const std::vector<double> of_named = take_named(log.items, named, counts);
  activity.of_named.assign(of_named.begin(), of_named.end());
  activity.most_of_others = std::ranges::max(counts);
  return activity;
}

}  // namespace sparserec
