#include "recommend/self_check.hpp"

#include <algorithm>

#include "base/loops.hpp"
#include "base/random.hpp"
#include "linalg/csr.hpp"
#include "linalg/top_k.hpp"
#include "metrics/metric.hpp"
#include "recommend/batch.hpp"

namespace sparserec {
namespace {

constexpr Metric checked_metric{Metric::Kind::ndcg, 10};
constexpr std::size_t most_checked_users = 2000;

std::size_t count_new(SparseRow relevant, SparseRow seen) {
  return std::ranges::count_if(relevant.indices,
                               [&](Index item) { return !find_entry(seen, item); });
}

/// Of the first items in `order` that the user has not seen.
double accuracy_of(std::span<const Index> order, SparseRow relevant, SparseRow seen) {
  std::vector<std::size_t> hits;
  std::size_t place = 0;
  for (auto item = order.begin(); item != order.end() && place < checked_metric.cutoff; ++item) {
    if (find_entry(seen, *item)) continue;
    if (find_entry(relevant, *item)) hits.push_back(place);
    ++place;
  }
  return list_accuracy(checked_metric, hits, count_new(relevant, seen));
}

}  // namespace

Arrays self_check(const FittedModel& model, SparseView relevant, FunctionRef<bool(Index)> is_judged,
                  const Context& context) {
  const SparseView seen = model.catalogue().seen;
  std::vector<Index> users = indices_where(relevant.rows, [&](Index user) {
    return is_judged(user) && count_new(relevant.row(user), seen.row(user)) > 0;
  });
  if (users.empty()) return {};
  Random(context.seed, "checked users").shuffle(std::span(users));
  users.resize(std::min(users.size(), most_checked_users));

  std::vector<std::vector<Index>> lists(users.size());
  Lister(model, {.count = checked_metric.cutoff})
      .list(
          users.size(),
          [&](std::size_t u, QueryStorage& storage) { return model.query(users[u], storage); },
          [&](std::size_t u, const ListRequest&, std::span<const Ranked> list) {
            lists[u] = mapped(list, &Ranked::item);
          },
          context);
  const auto mean = [&](FunctionRef<std::span<const Index>(std::size_t)> order_for) {
    double sum = 0;
    for (std::size_t u = 0; u < users.size(); ++u)
      sum += accuracy_of(order_for(u), relevant.row(users[u]), seen.row(users[u]));
    return sum / users.size();
  };

  Arrays arrays;
  arrays.put_number("users", users.size());
  arrays.put_number("model", mean([&](std::size_t u) { return std::span(lists[u]); }));
  arrays.put_number("popular", mean([&](std::size_t) { return model.catalogue().by_popularity; }));
  const std::vector<Index> by_trend = descending_order(model.scorer().fallback_scores());
  if (!by_trend.empty())
    arrays.put_number("trending", mean([&](std::size_t) { return std::span(by_trend); }));
  return arrays;
}

std::optional<Validation> open_self_check(const Arrays& arrays) {
  if (!arrays.contains("users")) return std::nullopt;
  Validation check{checked_metric.name(),
                   static_cast<std::size_t>(std::clamp(arrays.number("users"), 0.0, 1e9)),
                   arrays.number("model"), arrays.number("popular")};
  if (arrays.contains("trending")) check.trending = arrays.number("trending");
  return check;
}

}  // namespace sparserec
