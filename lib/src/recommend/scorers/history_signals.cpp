#include "recommend/scorers/history_signals.hpp"

#include <algorithm>
#include <limits>

#include "recommend/decay.hpp"

namespace sparserec {
namespace {

/// A user's events of one item. Ages are in paces.
struct Visits {
  double count = 0;
  double slow = 0;
  double fast = 0;
  double first_age = 0;
  double last_age = std::numeric_limits<double>::infinity();
  double last_weight = 0;  ///< The latest event's term of `slow`.

  void add(double age, double events) {
    const double weight = std::exp2(-std::min(age, 400.0) / 4);
    count += events;
    slow += events * weight;
    fast += events * weight * weight * weight * weight;
    first_age = std::max(first_age, age);
    last_age = std::min(last_age, age);
    last_weight = std::max(last_weight, weight);
  }
};

float log_count(double count) { return std::log(1 + static_cast<float>(count / 0.3)); }
float trait_of(double logarithm) { return static_cast<float>(std::tanh(logarithm / 2)); }

}  // namespace

HistorySignals::HistorySignals(const StoredModel& model)
    : days_(model.arrays.number("days")),
      end_(model.arrays.number("end")),
      births_(model.arrays.vector<Time>("item.births", model.catalogue.items)),
      return_rates_(model.values(Per::item, "item.return_rates")) {
  if (days_ < 0) fail_malformed_array("days");
  if (std::ranges::any_of(return_rates_, [](float rate) { return rate <= 0; }))
    fail_malformed_array("item.return_rates");
}

HistoryProfile HistorySignals::profile(const Query& query) const {
  const SparseRow positive = query.positive;
  const std::span<const Time> times = query.events.times;
  const double pace = std::max(days_ * seconds_per_day, 1.0);
  const auto time_of = [&](std::size_t event) {
    return credible_time(times[event], end_, 40 * pace);
  };
  double now = end_;
  for (std::size_t event = 0; event < times.size(); ++event) now = std::max(now, time_of(event));
  std::vector<Visits> visits(positive.size());
  if (uses_times() && !times.empty()) {
    query.for_each_positive_event([&](std::size_t place, std::size_t event) {
      visits[place].add((now - time_of(event)) / pace, 1);
    });
  }

  HistoryProfile profile;
  if (query.keeps_seen) profile.own = Matrix(positive.size(), own_signal_count);
  double recent = 0;
  double item_ages = 0;
  double weights = 1e-300;
  for (std::size_t j = 0; j < positive.size(); ++j) {
    const Index item = positive.indices[j];
    Visits& own = visits[j];
    if (uses_times()) {
      if (own.count == 0) own.add(0, positive.values[j]);
      recent += own.last_weight * own.last_weight;
      item_ages += own.last_weight * log_age((now - births_[item]) / pace - own.first_age);
      weights += own.last_weight;
    }
    profile.counts.push_back(uses_times() ? own.count : positive.values[j]);
    if (!query.keeps_seen) continue;
    const std::span<float> signals = profile.own.row(j);
    signals[own_presence] = 1;
    signals[own_events] = log_count(profile.counts[j]);
    signals[own_return_rate] = std::log(return_rates_[item]);
    if (!uses_times()) continue;
    signals[own_events_slow] = log_count(own.slow);
    signals[own_events_fast] = log_count(own.fast);
    signals[own_idle_time] = static_cast<float>(log_age(own.last_age));
  }
  profile.traits = {1, trait_of(std::log(std::max<double>(positive.size(), 1) / 20)),
                    uses_times() ? trait_of(std::log((0.5 + recent) / 4)) : 0,
                    trait_of(item_ages / weights)};
  return profile;
}

}  // namespace sparserec
