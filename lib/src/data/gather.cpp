#include "data/gather.hpp"

#include <numeric>

#include "base/all_reduce.hpp"
#include "base/loops.hpp"

namespace sparserec {
namespace {

template <class T>
std::vector<T> gather_values(std::span<const T> own, const Context& context) {
  return all_gather(context, std::vector(own.begin(), own.end()));
}

/// The ends of all the processes' pieces, laid end to end.
std::vector<Offset> gather_ends(std::span<const Offset> own, const Context& context) {
  std::vector<Offset> sizes(own.size());
  std::adjacent_difference(own.begin(), own.end(), sizes.begin());
  sizes = all_gather(context, std::move(sizes));
  std::partial_sum(sizes.begin(), sizes.end(), sizes.begin());
  return sizes;
}

Events gather_events(const Events& own, const Context& context) {
  SparseMatrix all{.columns = own.entries.columns};
  all.offsets = gather_ends(own.entries.offsets.subspan(1), context);
  all.rows = all.offsets.size();
  all.offsets.insert(all.offsets.begin(), 0);
  all.indices = gather_values(own.entries.indices, context);
  all.values = gather_values(own.entries.values, context);
  return Events::owning(std::move(all), gather_values(own.times, context));
}

}  // namespace

Ids gather_ids(const Ids& users, const Context& context) {
  if (!is_distributed(context)) return users;
  const auto all = std::make_shared<std::pair<std::vector<char>, std::vector<Offset>>>();
  all->first = gather_values(users.texts().bytes(), context);
  all->second = gather_ends(users.texts().ends(), context);
  return Ids(Texts(all->first, all->second, all));
}

Ratings gather_users(const Ratings& ratings, const Context& context) {
  if (!is_distributed(context)) return ratings;
  Ratings::Contents all = ratings.contents();
  all.users = gather_ids(all.users, context);
  all.merged = gather_events(all.merged, context);
  if (all.log) all.log = gather_events(*all.log, context);
  if (all.gross) {
    Ratings::Gross gross = *all.gross;
    gross.users = gather_ids(gross.users, context);
    gross.events = gather_events(gross.events, context);
    all.gross = std::make_shared<const Ratings::Gross>(std::move(gross));
  }
  return Ratings(std::move(all), on_this_process(context));
}

}  // namespace sparserec
