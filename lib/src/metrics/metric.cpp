#include "metrics/metric.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/fail.hpp"
#include "base/strings.hpp"
#include "sparserec/evaluate.hpp"
#include "sparserec/parameter.hpp"

namespace sparserec {
namespace {

constexpr double max_cutoff = 1e6;

/// In the order of Metric::Kind.
const std::vector<std::string>& kind_names() {
  static const std::vector<std::string> names{"rmse",       "mae",           "map",      "ndcg",
                                              "precision",  "recall",        "hit",      "mrr",
                                              "capped-map", "capped-recall", "coverage", "novelty"};
  return names;
}

double summed_precision(std::span<const std::size_t> hits) {
  double sum = 0;
  for (std::size_t i = 0; i < hits.size(); ++i) sum += (i + 1.0) / (hits[i] + 1.0);
  return sum;
}

double normalised_gain(std::span<const std::size_t> hits, std::size_t ideal_hits) {
  double gain = 0;
  double ideal = 0;
  for (const std::size_t place : hits) gain += 1 / std::log2(place + 2.0);
  for (std::size_t place = 0; place < ideal_hits; ++place) ideal += 1 / std::log2(place + 2.0);
  return gain / ideal;
}

}  // namespace

Metric Metric::parse(std::string_view text) {
  const std::size_t at = text.find('@');
  const std::string name = ascii_lower(trim(text.substr(0, at)));
  const auto found = std::ranges::find(kind_names(), name);
  if (found == kind_names().end()) {
    fail(ErrorCode::invalid_argument, "unknown metric '{}'.{} The metrics are rmse, mae, {}@K.",
         text, did_you_mean(name, kind_names()), join(std::span(kind_names()).subspan(2), "@K, "));
  }
  const auto kind = static_cast<Kind>(found - kind_names().begin());
  if (kind == Kind::rmse || kind == Kind::mae) {
    if (at != text.npos) fail(ErrorCode::invalid_argument, "{} takes no cut-off", name);
    return {kind};
  }
  const double cutoff = at == text.npos ? 0 : parse_number(text.substr(at + 1)).value_or(0);
  if (cutoff < 1 || cutoff > max_cutoff || cutoff != std::floor(cutoff)) {
    fail(ErrorCode::invalid_argument, "'{}' needs a cut-off from 1 to {}, as in {}@10", text,
         max_cutoff, name);
  }
  return {kind, static_cast<std::size_t>(cutoff)};
}

std::string Metric::name() const {
  const std::string& base = kind_names()[static_cast<std::size_t>(kind)];
  return is_error() ? base : fmt::format("{}@{}", base, cutoff);
}

std::vector<std::string> metric_names(std::size_t cutoff) {
  std::vector<std::string> names = kind_names();
  for (std::string& name : std::span(names).subspan(2)) name += fmt::format("@{}", cutoff);
  return names;
}

double list_accuracy(const Metric& metric, std::span<const std::size_t> hits,
                     std::size_t relevant) {
  hits = hits.first(std::ranges::lower_bound(hits, metric.cutoff) - hits.begin());
  if (hits.empty()) return 0;
  const double found = hits.size();
  const std::size_t reachable = std::min(relevant, metric.cutoff);
  switch (metric.kind) {
    case Metric::Kind::map:
      return summed_precision(hits) / relevant;
    case Metric::Kind::capped_map:
      return summed_precision(hits) / reachable;
    case Metric::Kind::ndcg:
      return normalised_gain(hits, reachable);
    case Metric::Kind::precision:
      return found / metric.cutoff;
    case Metric::Kind::recall:
      return found / relevant;
    case Metric::Kind::capped_recall:
      return found / reachable;
    case Metric::Kind::hit:
      return 1;
    case Metric::Kind::mrr:
      return 1 / (hits.front() + 1.0);
    default:
      fail(ErrorCode::invalid_argument, "{} is not the accuracy of one list", metric.name());
  }
}

}  // namespace sparserec
