#include "recommend/decay.hpp"

namespace sparserec {

Parameter decay_parameter() {
  return {.name = "half_life",
          .domain = reals(0, 1e6),
          .default_value = "0",
          .help = "days in which an event loses half its weight in lists; 0 weighs all alike"};
}

std::vector<float> Decay::weights(const Query& query) const {
  std::vector<float> weights(query.positive.size(), 1);
  if (!*this || query.events.times.empty() || weights.empty()) return weights;
  const double reach = most_halvings * half_life_ * seconds_per_day;
  std::vector<double> latest(weights.size());
  query.for_each_positive_event([&](std::size_t positive, std::size_t event) {
    latest[positive] =
        std::max(latest[positive], credible_time(query.events.times[event], end_, reach));
  });
  const double now = std::ranges::max(latest);
  std::ranges::transform(latest, weights.begin(), [&](double time) { return weight(now - time); });
  return weights;
}

}  // namespace sparserec
