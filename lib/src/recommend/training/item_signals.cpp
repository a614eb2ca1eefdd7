#include "recommend/training/item_signals.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "base/all_reduce.hpp"
#include "base/loops.hpp"
#include "data/events.hpp"
#include "data/time.hpp"
#include "linalg/csr.hpp"
#include "recommend/scorers/history_signals.hpp"
#include "recommend/training/recency.hpp"

namespace sparserec {
namespace {

/// One item's sums over the users who like it, each at their latest event of it.
struct ItemTotals {
  std::array<double, item_age> users{};
  Time latest = 0;

  void add(double lightness) {
    users[item_users] += 1;
    users[item_light_users] += lightness;
  }

  void add_recent(double lightness, Time time, double age) {
    latest = std::max(latest, time);
    double weight = std::exp2(-age / 16);
    for (std::size_t s = item_users_16; s <= item_users_sixteenth && weight > 1e-9; ++s) {
      users[s] += weight;
      if (s == item_users_1) users[item_light_users_1] += lightness * weight;
      if (s == item_users_sixteenth) users[item_light_users_sixteenth] += lightness * weight;
      weight *= weight;
      weight *= weight;
    }
  }
};

void complete(std::vector<ItemTotals>& totals, const Context& context) {
  if (!is_distributed(context)) return;
  for (std::size_t s = 0; s < item_age; ++s) {
    std::vector<double> sums = mapped(totals, [&](const ItemTotals& own) { return own.users[s]; });
    all_reduce(context, sums);
    for (Index item = 0; item < totals.size(); ++item) totals[item].users[s] = sums[item];
  }
  const std::vector<Time> latest = all_gather(context, mapped(totals, &ItemTotals::latest));
  for (std::size_t i = 0; i < latest.size(); ++i) {
    Time& own = totals[i % totals.size()].latest;
    own = std::max(own, latest[i]);
  }
}

std::vector<ItemTotals> item_totals(const TrainingData& data, double end, double pace,
                                    const Context& context) {
  const SparseView matrix = data.all().matrix();
  const std::span<const Time> times = data.all().times();
  const Interpretation meaning = data.interpretation();
  std::vector<ItemTotals> totals(matrix.columns);
  for_each_entry_by_column(matrix, context, [&](Index user, Offset at) {
    if (meaning.is_disliked(matrix.values[at])) return;
    const double lightness = 1 / std::sqrt(matrix.row_size(user));
    ItemTotals& own = totals[matrix.indices[at]];
    own.add(lightness);
    // An event that is dated after the log's end says nothing of what is recent.
    if (pace > 0 && times[at] <= end)
      own.add_recent(lightness, times[at], (end - times[at]) / pace);
  });
  complete(totals, context);
  return totals;
}

void center_on_rated(Matrix& signals, std::span<const Index> support) {
  std::array<double, item_is_unrated> means{};
  const double rated = support.size() - std::ranges::count(support, 0U);
  for (Index item = 0; item < support.size(); ++item) {
    for (std::size_t s = 0; s < means.size() && support[item] > 0; ++s)
      means[s] += signals(item, s) / rated;
  }
  for (Index item = 0; item < support.size(); ++item) {
    // An unrated item has no users, and is taken to be usual in all else.
    for (std::size_t s = 0; s < means.size(); ++s)
      signals(item, s) =
          support[item] > 0 || s < item_age ? static_cast<float>(signals(item, s) - means[s]) : 0;
  }
}

}  // namespace

ItemSignals::ItemSignals(const TrainingData& data, double days, double share,
                         const Context& context)
    : values(data.items(), item_signal_count, context) {
  const double pace =
      total_count(data.all().times().size(), context) == 0 ? 0 : days * seconds_per_day;
  const Time end = pace > 0 ? data.end_time() : 0;
  const std::vector<ItemTotals> totals = item_totals(data, end, pace, context);
  std::vector<Time> births =
      pace > 0 ? first_times(data.all().events(), context) : std::vector<Time>(data.items());
  std::vector<float> rates = return_rates(data);
  const std::span<const Index> support = data.all_counts().by_item;

  parallel_each(context, data.items(), 4096, [&](Index item) {
    const ItemTotals& own = totals[item];
    for (std::size_t s = 0; s < own.users.size(); ++s)
      values(item, s) =
          static_cast<float>(std::log1p(share * own.users[s] / (s < item_light_users ? 1 : 0.3)));
    values(item, item_return_rate) = std::log(rates[item]);
    values(item, item_is_unrated) = support[item] == 0 ? 1 : 0;
    if (pace == 0) return;
    // One that has only stragglers, or only dislikes, is as stale as an item can be.
    const double age = births[item] <= end ? (end - births[item]) / pace : INFINITY;
    constexpr double oldest = 100;
    values(item, item_age) = static_cast<float>(log_age(std::min(age, oldest)));
    values(item, item_idle_time) =
        static_cast<float>(log_age(std::min((end - own.latest) / pace, oldest)));
  });
  center_on_rated(values, support);

  for_histories.put_number("days", days);
  for_histories.put_number("end", end);
  for_histories.put("item.births", std::move(births));
  for_histories.put("item.return_rates", std::move(rates));
}

}  // namespace sparserec
