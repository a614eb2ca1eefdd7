#include "recommend/training/transition_counts.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "base/large_vector.hpp"
#include "base/memory.hpp"
#include "linalg/csr.hpp"
#include "linalg/top_k.hpp"

namespace sparserec {
namespace {

constexpr std::size_t widest_gap = 20;
constexpr float least_gap_weight = 0.01F;

/// For each step, the link to the one before it in time. Empty if they are all 1.
std::vector<float> links_of(const Sequences& sequences, const SequenceRules& rules,
                            const Context& context) {
  if (rules.time_power == 0 || sequences.steps.empty()) return {};
  const std::span<const Step> steps = sequences.steps;
  std::vector<float> links = large_vector<float>(steps.size(), context);
  parallel_each(context, steps.size() - 1, 1 << 14,
                [&](Offset at) { links[at] = rules.link(steps[at + 1].time, steps[at].time); });
  return links;
}

}  // namespace

TransitionCounter::TransitionCounter(const Sequences& sequences, Decay decay,
                                     const Context& context)
    : sequences_(sequences),
      decay_(decay),
      counts_(sequences.items),
      offsets_(sequences.items + Offset{1}) {
  for (const Step step : sequences.steps) ++counts_[step.item];
  std::inclusive_scan(counts_.begin(), counts_.end(), offsets_.begin() + 1, std::plus(), Offset{0});
  resize_large(visits_, sequences.steps.size(), context);
  std::vector<Offset> ends = offsets_;
  for (Index user = 0; user < sequences.size(); ++user) {
    if (user % 4096 == 0) checkpoint(context);
    const std::span<const Step> steps = sequences.of(user);
    for (Index place = 0; place < steps.size(); ++place)
      visits_[ends[steps[place].item]++] = {user, place};
  }
}

SparseMatrix TransitionCounter::count(const SequenceRules& rules, std::size_t stored,
                                      const Context& context) const {
  const std::vector<float> links = links_of(sequences_, rules, context);
  const auto power_of = [](double exponent) {
    return [=](Offset n) -> float { return std::pow(std::max<Offset>(n, 1), -exponent); };
  };
  const std::vector<float> target_scales = mapped(counts_, power_of(rules.target_damping));
  const std::vector<float> length_scales = mapped(consecutive(sequences_.size()), [&](Index user) {
    return power_of(rules.length_damping)(sequences_.of(user).size());
  });
  const auto gap_decay = static_cast<float>(rules.gap_decay);
  const auto power = static_cast<float>(1 - rules.saturation);

  struct Scratch {
    Scratch(Index items, std::size_t count) : sums(items), selector({count}) {}
    SparseSums sums;
    Selector selector;
    std::vector<float> scores;
  };
  PerWorker<Scratch> scratch(context);
  const auto row_of = [&](Index item, Block block) {
    auto& [sums, selector, scores] = scratch.get(block, sequences_.items, stored);
    sums.clear();
    std::array<Index, widest_gap> others{};
    std::array<float, widest_gap> weights{};
    for (Offset v = offsets_[item]; v < offsets_[item + 1]; ++v) {
      const auto [user, place] = visits_[v];
      const std::span<const Step> steps = sequences_.of(user);
      const float* const link = links.empty() ? nullptr : &links[sequences_.offsets[user]];
      const float scale = length_scales[user] * (decay_ ? decay_.weight_at(steps[place].time) : 1);
      // Later steps stand at lower places.
      for (const bool is_forward : {true, false}) {
        const std::size_t gaps =
            std::min<std::size_t>(widest_gap, is_forward ? place : steps.size() - 1 - place);
        float weight = is_forward ? 1 : static_cast<float>(rules.backward);
        std::size_t taken = 0;
        for (; taken < gaps && weight >= least_gap_weight; ++taken, weight *= gap_decay) {
          const std::size_t at = is_forward ? place - 1 - taken : place + 1 + taken;
          if (link != nullptr) weight *= link[is_forward ? at : at - 1];
          others[taken] = steps[at].item;
          weights[taken] = steps[at].item == item ? 0 : weight;
        }
        sums.add(scale, {{others.data(), taken}, {weights.data(), taken}});
      }
    }
    scores = mapped(sums.columns(), [&](Index other) {
      return (power == 1 ? sums[other] : std::pow(sums[other], power)) * target_scales[other];
    });
    return selector.select(scores, sums.columns());
  };
  return compute_rows(sequences_.items, sequences_.items, descending_order(counts_), context,
                      row_of, "counting transitions");
}

double TransitionCounter::memory(const TrainingData& data, double stored) {
  double entries = 0;
  const double steps_for_pair = 1.0 * data.all().events().size() / data.all().size();
  const double reach = std::min<double>(
      2 * widest_gap, 2.0 * data.all().events().size() / data.all_counts().shape.users);
  for (const Index count : data.all_counts().by_item)
    entries += std::min({stored, reach * steps_for_pair * count, 1.0 * data.items()});
  const double by_step = sizeof(Visit) + (data.has_times() ? sizeof(float) : 0);
  return by_step * data.all().events().size() + 2 * sparse_bytes(data.items(), entries) +
         8.0 * data.users() + (60.0 + 20 * worker_count(data.context())) * data.items();
}

}  // namespace sparserec
