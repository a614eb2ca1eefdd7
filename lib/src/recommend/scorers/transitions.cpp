#include "recommend/scorers/transitions.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "linalg/csr.hpp"
#include "linalg/top_k.hpp"

namespace sparserec {
namespace {

constexpr std::size_t second_hop_sources = 12;
constexpr float least_step_weight = 2e-3F;

/// Every score is a sum of rows of the tables, under these weights.
struct RowWeights {
  struct Row {
    Index item;
    float weight;
  };

  /// Leaves the first hop in `sums`, unscaled.
  RowWeights(const Transitions& model, std::span<const Step> steps, SparseSums& sums) {
    const SequenceRules& rules = model.rules;
    float carried = 1;
    float total = 0;
    float fading = static_cast<float>(rules.repeat);
    for (std::size_t d = 0; d < std::min(steps.size(), transition_steps); ++d) {
      const Index item = steps[d].item;
      if (d > 0)
        carried *=
            static_cast<float>(rules.step_decay) * rules.link(steps[d].time, steps[d - 1].time);
      if (std::ranges::count(repeats, item, &Row::item) == 0) repeats.push_back({item, fading});
      fading *= static_cast<float>(rules.repeat_decay);
      const float weight = carried * std::pow(1.0F + d, static_cast<float>(-rules.step_power));
      if (weight < least_step_weight) continue;
      total += weight;
      first.push_back({item, weight * std::pow(std::max<float>(model.counts[item], 1),
                                               static_cast<float>(-rules.source_damping))});
      if (rules.attributes > 0) alike.push_back({item, weight});
      sums.add(first.back().weight, model.next.row(item));
    }
    for (Row& row : alike) row.weight *= static_cast<float>(rules.attributes) / total;

    Selector best({rules.second_hop > 0 ? second_hop_sources : 1});
    const SparseRow sources = best.select(sums.values(), sums.columns());
    if (sources.empty()) return;
    largest = std::ranges::max(sources.values);
    const float sum = std::accumulate(sources.values.begin(), sources.values.end(), 0.0F);
    for (std::size_t k = 0; k < sources.size() && rules.second_hop > 0; ++k) {
      const SparseRow row = model.next.row(sources.indices[k]);
      if (!row.empty())
        second.push_back(
            {sources.indices[k], static_cast<float>(rules.second_hop) * sources.values[k] / sum /
                                     std::ranges::max(row.values)});
    }
  }

  std::vector<Row> first;  ///< Still to be divided by `largest`.
  float largest = 1;
  std::vector<Row> second;
  std::vector<Row> alike;
  std::vector<Row> repeats;
};

float entry_of(SparseView table, Index row, Index column) {
  const auto at = find_entry(table.row(row), column);
  return at ? table.row(row).values[*at] : 0;
}

}  // namespace

float Transitions::score(std::span<const Step> steps, SparseSums& sums) const {
  const RowWeights weights(*this, steps, sums);
  const float unit = weights.largest;
  for (const auto [item, weight] : weights.second) sums.add(unit * weight, next.row(item));
  for (const auto [item, weight] : weights.alike) sums.add(unit * weight, alike.row(item));
  for (const auto& [item, weight] : weights.repeats) sums.add(unit, {{&item, 1}, {&weight, 1}});
  return unit;
}

Explanation Transitions::explain(std::span<const Step> steps, Index item) const {
  SparseSums first_hop(next.columns);
  const RowWeights weights(*this, steps, first_hop);
  std::map<Index, double> by_item;
  for (const auto [source, weight] : weights.first) {
    by_item[source] += weight * entry_of(next, source, item) / weights.largest;
    // A second hop goes to the credit of the items that led to its start.
    for (const auto [through, onward] : weights.second)
      by_item[source] += weight * entry_of(next, source, through) / first_hop[through] * onward *
                         entry_of(next, through, item);
  }
  for (const auto [source, weight] : weights.alike)
    by_item[source] += weight * entry_of(alike, source, item);
  for (const auto [source, weight] : weights.repeats)
    by_item[source] += source == item ? weight : 0;
  Explanation explanation;
  for (const auto& [source, contribution] : by_item)
    explanation.terms.push_back({source, contribution});
  return explanation;
}

}  // namespace sparserec
