#include "data/windows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <numeric>

#include "base/all_reduce.hpp"
#include "data/counts.hpp"
#include "data/events.hpp"
#include "data/split_rules.hpp"
#include "data/time.hpp"

namespace sparserec {
namespace {

constexpr double tested_share = 0.15;
constexpr Offset least_window_events = 1000;

/// When the latest `share` of the events begin, or at least the latest `least`.
Time start_of_latest(std::span<const Time> times, double share, Offset least,
                     const Context& context) {
  const Offset all = total_count(times.size(), context);
  return time_of_latest(times, std::min(std::max(share_of(all, share), least), all), context);
}

Time latest_up_to(std::span<const Time> times, double bound, const Context& context) {
  Time latest = 0;
  for (const Time time : times) latest = std::max(latest, time <= bound ? time : 0);
  return std::ranges::max(all_gather(context, std::vector{latest}));
}

Offset count_after(std::span<const Time> times, Time end, const Context& context) {
  return total_count(std::ranges::count_if(times, [&](Time time) { return time > end; }), context);
}

/// The median, over the events since `start`, of the time since their item's first event.
Time usual_item_age(const Events& events, Time start, const Context& context) {
  const std::span<const Index> items = events.entries.indices;
  const std::vector<Time> firsts = first_times(events, context);
  std::vector<Time> ages;
  for (Offset at = 0; at < events.size(); ++at) {
    if (events.times[at] >= start) ages.push_back(events.times[at] - firsts[items[at]]);
  }
  return start_of_latest(ages, 0.5, 1, context);
}

double suitable_length(const Events& events, std::int64_t end, std::size_t count,
                       const Context& context) {
  // Each span starts from the time before, since a log may have only its days.
  const auto length_from = [&](Time start) {
    const Time before = latest_up_to(events.times, start - 1.0, context);
    return static_cast<double>(end - (before > 0 ? before : start)) / count;
  };
  const Time start = start_of_latest(events.times, tested_share, 4, context);
  const double enough =
      length_from(start_of_latest(events.times, 0, least_window_events * count, context));
  return std::min(length_from(start),
                  std::max<double>(usual_item_age(events, start, context), enough));
}

/// The events before the windows, and then those in each.
std::vector<double> count_by_window(const WindowPlan& plan, std::span<const Time> times,
                                    const Context& context) {
  std::vector<double> events(plan.count + 1);
  for (const Time time : times) {
    const std::size_t place = time < *plan.from ? 0 : 1 + (time - *plan.from) / *plan.seconds;
    if (place < events.size()) ++events[place];
  }
  all_reduce(context, events);
  return events;
}

bool has_only_days(std::span<const Time> times, const Context& context) {
  const auto has_clock = [](Time time) { return time % seconds_per_day != 0; };
  return total_count(std::ranges::any_of(times, has_clock) ? 1 : 0, context) == 0;
}

/// From a week up they are whole weeks, so that each window has every weekday alike.
std::int64_t round_length(double at_most) {
  constexpr std::int64_t hour = 3600;
  constexpr std::int64_t day = seconds_per_day;
  constexpr std::array<std::int64_t, 18> lengths{
      1,       10,      60,      600,      hour,     3 * hour, 6 * hour, 12 * hour, day,
      2 * day, 4 * day, 7 * day, 14 * day, 28 * day, 56 * day, 91 * day, 182 * day, 364 * day};
  return *(std::upper_bound(lengths.begin() + 1, lengths.end(), at_most) - 1);
}

struct Run {
  Time start = 0;  ///< 0 unless the log has made a new start.
  Time end = 0;
};

Run latest_run(std::span<const Time> times, const Context& context) {
  // The last 5% of the events may take twice as long as the 15% before them.
  const double late = start_of_latest(times, 0.05, 4, context);
  const double start = start_of_latest(times, 0.2, 8, context);
  const Time end =
      latest_up_to(times, late + 2 * std::max<double>(late - start, seconds_per_day), context);

  // Many events after a pause of up to two years, or the length of the log, are a new start, and no
  // stragglers.
  constexpr Offset least_for_new_start = 200;
  if (count_after(times, end, context) < least_for_new_start) return {0, end};
  const double reach =
      end + std::max(1.0 * end - start_of_latest(times, 1, 1, context), 730.0 * seconds_per_day);
  std::vector<Time> later;
  std::ranges::copy_if(times, std::back_inserter(later),
                       [&](Time time) { return time > end && time <= reach; });
  if (total_count(later.size(), context) < least_for_new_start || !times_vary(later, context))
    return {0, end};
  return {start_of_latest(later, 1, 1, context), latest_run(later, context).end};
}

}  // namespace

Time end_of_log(std::span<const Time> times, const Context& context) {
  return latest_run(times, context).end;
}

void notify_of_stragglers(std::span<const Time> times, Time end, const Context& context) {
  const Offset later = count_after(times, end, context);
  if (later == 0) return;
  context.notify(fmt::format("the log is taken to end at {}. Events that come long after that: {}",
                             spell_time(end), later));
}

WindowPlan complete(WindowPlan plan, const Events& events, const Context& context) {
  if (plan.seconds && plan.from) return plan;
  const Run run = latest_run(events.times, context);
  const std::int64_t end = std::int64_t{run.end} + 1;
  if (!plan.seconds) {
    plan.seconds =
        round_length(plan.from ? static_cast<double>(end - *plan.from) / plan.count
                               : std::min(suitable_length(events, end, plan.count, context),
                                          (end - run.start) / (plan.count + 1.0)));
    if (has_only_days(events.times, context) || plan.from >= end)
      plan.seconds = std::max(*plan.seconds, seconds_per_day);
  }
  if (plan.from) return plan;
  // Windows of days begin at midnight, and shorter ones on a multiple of their length.
  const std::int64_t unit = std::min(*plan.seconds, seconds_per_day);
  const std::int64_t last = (end + unit - 1) / unit * unit;
  plan.from = std::max<std::int64_t>(last - *plan.seconds * plan.count, 0);
  // A last window that has only just begun would count as much as the others.
  const std::vector<double> counts = count_by_window(plan, events.times, context);
  if (plan.count > 1 && 4 * counts.back() < counts[plan.count - 1] && *plan.from >= unit)
    *plan.from -= unit;
  return plan;
}

Offset events_within(const WindowPlan& plan, std::span<const Time> times, const Context& context) {
  const std::vector<double> counts = count_by_window(plan, times, context);
  const auto first = std::ranges::find_if(counts, [](double count) { return count > 0; });
  return first == counts.end() ? 0 : static_cast<Offset>(std::reduce(first + 1, counts.end()));
}

bool are_sessions(const Events& events, const Context& context) {
  const Time end = end_of_log(events.times, context);
  const Time own_start = events.times.empty() ? end : std::ranges::min(events.times);
  const double length = end - std::ranges::min(all_gather(context, std::vector{own_start}));
  const double visit = std::min<double>(seconds_per_day, length / 10);
  const auto users_spanning = [&](double seconds) {
    return parallel_sum<Offset>(context, events.entries.rows, 4096, [&](Block users) {
      Offset count = 0;
      for (Index user = users.begin; user < users.end; ++user) {
        const std::span<const Time> times = events.row(user).times;
        if (times.empty()) continue;
        const auto [first, last] = std::ranges::minmax(times);
        count += last - first > seconds ? 1 : 0;
      }
      return count;
    });
  };
  const Offset returning = total_count(users_spanning(visit), context);
  return 20 * returning < total_count(users_spanning(0), context);
}

std::vector<Window> usable_windows(const WindowPlan& plan, std::span<const Time> times,
                                   const Context& context) {
  const std::vector<double> events = count_by_window(plan, times, context);
  std::vector<Window> windows;
  double earlier = events[0];
  for (std::size_t i = 0; i < plan.count; earlier += events[++i]) {
    const std::int64_t begin = *plan.from + *plan.seconds * static_cast<std::int64_t>(i);
    if (earlier > 0 && events[i + 1] > 0) windows.push_back({begin, begin + *plan.seconds});
  }
  return windows;
}

}  // namespace sparserec
