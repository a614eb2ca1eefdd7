#include "eval/search.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/loops.hpp"
#include "base/strings.hpp"

namespace sparserec {
namespace {

using Point = std::vector<double>;

constexpr double linear_steps = 20;
constexpr std::size_t draws = 16;
constexpr std::size_t most_draws = 1000;

/// Gaussian kernels, with the weight of one more spread evenly over the cube.
class Density {
 public:
  Density(std::span<const Point> centres, double width) : centres_(centres), width_(width) {}

  double at(const Point& point) const {
    const double peak = std::pow(2.5066 * width_, -static_cast<double>(point.size()));
    double sum = 1;
    for (const Point& centre : centres_) {
      double square = 0;
      for (std::size_t d = 0; d < point.size(); ++d) square += std::pow(point[d] - centre[d], 2);
      sum += peak * std::exp(-square / (2 * width_ * width_));
    }
    return sum / (centres_.size() + 1);
  }

  /// The first centres are drawn from most often.
  Point draw(Random& random) const {
    Point point = centres_[random.below(1 + random.below(centres_.size()))];
    for (double& position : point) position += width_ * random.normal();
    return point;
  }

 private:
  std::span<const Point> centres_;
  double width_;
};

/// The additive recurrence of Roberts (2018), which covers a cube evenly at any length.
Point spread(std::size_t dimensions, std::size_t number, Random random) {
  double ratio = 2;  // The root of x^(d + 1) = x + 1.
  for (int step = 0; step < 30; ++step) ratio = std::pow(1 + ratio, 1.0 / (dimensions + 1));
  Point point(dimensions);
  for (std::size_t d = 0; d < dimensions; ++d) {
    point[d] = std::fmod(random.uniform() + number / std::pow(ratio, d + 1), 1);
  }
  return point;
}

Point each_axis(std::span<const Axis> axes, Point point, double (Axis::*map)(double) const) {
  for (std::size_t d = 0; d < axes.size(); ++d) point[d] = (axes[d].*map)(point[d]);
  return point;
}

std::vector<Point> best_first(std::span<const Axis> axes, std::span<const Observation> history) {
  std::vector<Index> order = consecutive(history.size());
  std::ranges::sort(order, {}, [&](Index t) { return std::pair(history[t].loss, t); });
  return mapped(order,
                [&](Index t) { return each_axis(axes, history[t].values, &Axis::position_of); });
}

}  // namespace

Axis::Axis(const Parameter& parameter, std::optional<double> usual)
    : name_(parameter.name), domain_(parameter.domain), range_(*parameter.search) {
  if (!usual || (range_.logarithmic && *usual <= 0)) return;
  const double margin = range_.logarithmic ? 4 : 1;
  if (*usual < range_.low) range_.low = std::max(*usual / margin, domain_.min);
  if (*usual > range_.high) range_.high = std::min(*usual * margin, domain_.max);
}

double Axis::value_at(double position) const {
  const auto [low, high, is_logarithmic] = range_;
  position = std::clamp(position, 0.0, 1.0);
  const double value =
      is_logarithmic ? low * std::pow(high / low, position)
                     : std::lerp(low, high, std::round(position * linear_steps) / linear_steps);
  const double rounded = domain_.kind == Domain::Kind::integer
                             ? std::round(value)
                             : *parse_number(fmt::format("{:.{}g}", value, is_logarithmic ? 2 : 3));
  return std::clamp(rounded, domain_.min, domain_.max);
}

double Axis::position_of(double value) const {
  const auto [low, high, is_logarithmic] = range_;
  if (low == high) return 0;
  value = std::clamp(value, low, high);
  return is_logarithmic ? std::log(value / low) / std::log(high / low)
                        : (value - low) / (high - low);
}

std::optional<std::vector<double>> propose(std::span<const Axis> axes,
                                           std::span<const Observation> history, Random random) {
  const auto is_new = [&](const Point& values) {
    return std::ranges::find(history, values, &Observation::values) == history.end();
  };
  const std::size_t tried = history.size();
  if (tried < axes.size() + 4) {
    Point values = each_axis(axes, spread(axes.size(), tried, random), &Axis::value_at);
    if (is_new(values)) return values;
  }

  const std::vector<Point> points = best_first(axes, history);
  const std::size_t quarter = std::clamp<std::size_t>(tried / 4, 1, 25);
  const double width = std::max(0.4 / std::sqrt(tried), 0.03);
  const std::span<const Point> ranked = points;
  const Density good(ranked.first(quarter), width);
  const Density bad(ranked.subspan(quarter), width);
  Random stream = random.at(tried);
  std::optional<Point> best;
  double highest = 0;
  for (std::size_t draw = 0; draw < (best ? draws : most_draws); ++draw) {
    // Once all that is near the good trials has been tried, the rest of the cube is next.
    const Point drawn = draw < draws ? good.draw(stream) : spread(axes.size(), draw, random);
    Point values = each_axis(axes, drawn, &Axis::value_at);
    const Point point = each_axis(axes, values, &Axis::position_of);
    const double promise = good.at(point) / bad.at(point);
    if (promise <= highest || !is_new(values)) continue;
    highest = promise;
    best = std::move(values);
  }
  return best;
}

}  // namespace sparserec
