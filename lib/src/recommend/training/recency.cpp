#include "recommend/training/recency.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/all_reduce.hpp"
#include "base/loops.hpp"
#include "data/windows.hpp"

namespace sparserec {
namespace {

constexpr Offset most_trial_events = 2'000'000;

/// One window's trial of every half-life.
struct TrendTrial {
  std::vector<std::vector<double>> scores;  ///< For each half-life and item, before the window.
  std::vector<double> gains;  ///< For each item, what listing it first would add to Σ recall.
};

void add_user(const EventRow& row, Window window, std::span<const double> half_lives,
              TrendTrial& trial) {
  std::vector<Index> new_items;
  for (std::size_t first = 0, end = 1; first < row.size(); first = end++) {
    while (end < row.size() && row.items[end] == row.items[first]) ++end;
    const std::span<const Time> times = row.times.subspan(first, end - first);
    const auto later = std::ranges::lower_bound(times, window.begin);
    if (later == times.begin()) {
      if (times.front() < window.end) new_items.push_back(row.items[first]);
      continue;
    }
    double weight = decay(static_cast<double>(window.begin - later[-1]), half_lives.front());
    for (std::size_t h = 0; h < half_lives.size() && weight > 1e-30; ++h, weight *= weight)
      trial.scores[h][row.items[first]] += weight;
  }
  // A user with many new items counts for little more than one with a few, as in NDCG.
  for (const Index item : new_items) trial.gains[item] += 1 / std::sqrt(new_items.size());
}

/// Deeper than the lists that people see, which makes it steadier.
double discounted_gain(std::span<const double> scores, std::span<const double> gains) {
  std::vector<Index> items = consecutive(scores.size());
  const std::size_t depth = std::min<std::size_t>(items.size(), 30);
  std::ranges::partial_sort(items, items.begin() + depth, {},
                            [&](Index item) { return std::pair(-scores[item], item); });
  double sum = 0;
  for (std::size_t place = 0; place < depth; ++place)
    sum += gains[items[place]] / std::log2(place + 2.0);
  return sum;
}

}  // namespace

PaceTrials::PaceTrials(const TrainingData& data) : data_(data) {
  const std::span<const Time> times = data.all().events().times;
  if (!data.has_times()) return;
  // More windows than a report has, since one alone is noisy.
  const WindowPlan plan = complete({.count = 6}, data.all().events(), data.context());
  windows_ = usable_windows(plan, times, data.context());
  constexpr int longest = 8;
  constexpr int shortest = -5;
  for (int doublings = longest; doublings >= shortest; --doublings)
    half_lives_.push_back(std::ldexp(1.0 * *plan.seconds / seconds_per_day, doublings));
}

void PaceTrials::for_each_user(FunctionRef<void(const EventRow&)> visit) const {
  const Events& events = data_.all().events();
  std::vector<std::pair<Index, Time>> liked;
  const Offset step = data_.event_count() / most_trial_events + 1;
  const Offset earlier = shard_of(data_.context(), data_.users()).first;
  for (Offset user = (step - earlier % step) % step; user < data_.users(); user += step) {
    checkpoint(data_.context());
    const EventRow row = events.row(user);
    liked.clear();
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (!data_.interpretation().is_disliked(row.values[i]))
        liked.emplace_back(row.items[i], row.times[i]);
    }
    std::ranges::sort(liked);
    visit({mapped(liked, &std::pair<Index, Time>::first),
           {},
           mapped(liked, &std::pair<Index, Time>::second)});
  }
}

void PaceTrials::sum_over_sample(std::span<double> sums) const {
  all_reduce(data_.context(), sums);
}

double learn_trend_half_life(const PaceTrials& trials, Index items) {
  const std::span<const double> half_lives = trials.half_lives();
  if (trials.windows().empty()) return no_decay;
  std::vector<double> gains(half_lives.size());
  for (const Window window : trials.windows()) {
    TrendTrial trial{{half_lives.size(), std::vector<double>(items)}, std::vector<double>(items)};
    trials.for_each_user([&](const EventRow& row) { add_user(row, window, half_lives, trial); });
    trials.sum_over_sample(trial.gains);
    for (std::vector<double>& scores : trial.scores) trials.sum_over_sample(scores);
    for (std::size_t h = 0; h < gains.size(); ++h)
      gains[h] += discounted_gain(trial.scores[h], trial.gains);
  }
  // Neighbours vote too. Of equals the longest wins, since it rests on the most events.
  const auto smoothed = [&](std::size_t h) {
    return gains[h > 0 ? h - 1 : h] + 2 * gains[h] + gains[std::min(h + 1, gains.size() - 1)];
  };
  return half_lives[std::ranges::max(consecutive<std::size_t>(gains.size()), {}, smoothed)];
}

double settle_half_life(const Settings& settings, std::string_view name, const Context& context,
                        FunctionRef<double()> learn) {
  if (settings.text(name) != "learnt") return settings.real(name);
  const double days = learn();
  context.notify(
      days == no_decay
          ? fmt::format("{}: the times are lacking or too few to learn {}, so nothing fades",
                        settings.name(), name)
          : fmt::format("{} learnt {}={:g} (days)", settings.name(), name, days));
  return days;
}

std::vector<float> trend_scores(const TrainingData& data, double half_life_days) {
  const Ratings& ratings = data.all();
  const SparseView matrix = ratings.matrix();
  const std::span<const Time> times = ratings.times();
  const Time end = total_count(times.size(), data.context()) > 0 ? data.end_time() : 0;
  notify_of_stragglers(ratings.events().times, end, data.context());
  const double now = end;
  constexpr double least_weight =
      1e-20;  // Items that have all faded keep the order of their popularity.
  std::vector<double> sums(matrix.columns);
  double users = 0;
  for (Index user = 0; user < matrix.rows; ++user) {
    double latest = 0;
    for (Offset at = matrix.offsets[user]; at < matrix.offsets[user + 1]; ++at) {
      const double weight =
          times.empty() ? 1 : least_weight + decay(now - times[at], half_life_days);
      latest = std::max(latest, weight);
      if (!data.interpretation().is_disliked(matrix.values[at])) sums[matrix.indices[at]] += weight;
    }
    users += latest;
  }
  all_reduce(data.context(), sums);
  users = total_sum(users, data.context());
  return mapped(sums, [&](double sum) { return static_cast<float>(sum / users); });
}

std::vector<float> return_rates(const TrainingData& data) {
  constexpr double prior_users = 10;
  const Ratings& ratings = data.all();
  std::vector<double> came_back(data.items());
  std::vector<Index> events(data.items());
  for (Index user = 0; user < data.users(); ++user) {
    const EventRow row = ratings.events().row(user);
    for (std::size_t i = 0; i < row.size(); ++i) {
      const bool is_several =
          row.times.empty() && !data.interpretation().is_explicit() && row.values[i] > 1;
      events[row.items[i]] += is_several ? 2 : 1;
    }
    for (const Index item : row.items)
      came_back[item] += std::exchange(events[item], 0) > 1 ? 1 : 0;
  }
  all_reduce(data.context(), came_back);
  const Counts& counts = data.all_counts();
  const double usual =
      (std::reduce(came_back.begin(), came_back.end()) + 1) / (counts.shape.entries + 1);
  return mapped(consecutive(data.items()), [&](Index item) -> float {
    return (came_back[item] + prior_users * usual) / (counts.by_item[item] + prior_users);
  });
}

}  // namespace sparserec
