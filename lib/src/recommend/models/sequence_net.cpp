// sequence-net: a shallow network over decayed sums of the history's item vectors, trained to
// predict each next item. scorers/sequence_network.hpp has the network, and
// training/network_trainer.hpp the objective.
//
//   stopping  what it keeps is a running mean of the weights (Polyak and Juditsky 1992), as it
//             stood when it did best on some users' last events, which it never trains on
//   cost      O(events × rank × (hidden + negatives)) an epoch

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/fail.hpp"
#include "base/loops.hpp"
#include "data/permutation.hpp"
#include "kernels/products.hpp"
#include "kernels/vector.hpp"
#include "recommend/scorers/factors.hpp"
#include "recommend/sizes.hpp"
#include "recommend/training/network_trainer.hpp"

namespace sparserec::models::sequence_net {
namespace {

constexpr std::size_t most_cases = 3000;
/// With fewer, stopping would follow chance.
constexpr std::size_t least_cases = 100;
/// Of larger data an epoch takes a sample.
constexpr Offset most_epoch_examples = 2'000'000;

NetworkOptions options_of(const Settings& settings, const TrainingData& data) {
  const double repeats = 1 - 1.0 * data.all().size() / data.all().events().size();
  return {.rank = padded(settings.integer("rank")),
          .hidden = padded(settings.integer("hidden")),
          .negatives = padded(settings.integer("negatives") + 1),
          .batch = padded(settings.integer("batch")),
          .step = settings.real("step"),
          .reg = settings.real("reg"),
          .dropout = settings.real("dropout"),
          .masks_history = repeats < 0.02};
}

/// The sum of the targets' gains among the unseen items. A repeat stands among all of them.
double accuracy(const SequenceNetwork& network, const Sequences& sequences,
                const NextItemCases& cases, const Context& context) {
  return parallel_sum<double>(context, cases.size(), 48, [&](Block block) {
    SparseMatrix pools;
    for (std::size_t c = block.begin; c < block.end; ++c)
      add_pools(sequences.of(cases.users[c]), pools);
    Matrix queries(block.size(), network.items.columns);
    network.encode(pools, queries);
    Matrix columns(queries.columns(), block.size());
    std::vector<float> own(block.size());
    std::vector<Index> ahead(block.size());
    for (std::size_t q = 0; q < block.size(); ++q) {
      for (std::size_t k = 0; k < queries.columns(); ++k) columns(k, q) = queries(q, k);
      own[q] = kernels::dot(queries.row(q), network.items.row(cases.targets[block.begin + q]));
      own[q] += 1e-4F * (1 + std::abs(own[q]));  // The target is not ahead of itself by rounding.
    }
    Matrix scores(384, block.size());
    for (std::size_t first = 0; first < network.items.rows; first += scores.rows()) {
      const MatrixView items =
          network.items.row_range(first, std::min(first + scores.rows(), network.items.rows));
      kernels::multiply(items, columns, scores.ref().row_range(0, items.rows));
      for (std::size_t i = 0; i < items.rows; ++i) {
        for (std::size_t q = 0; q < block.size(); ++q) ahead[q] += scores(i, q) > own[q] ? 1 : 0;
      }
    }
    double gains = 0;
    for (std::size_t q = 0, c = block.begin; c < block.end; ++q, ++c) {
      std::vector<Index> seen = cases.is_repeat[c]
                                    ? std::vector<Index>()
                                    : mapped(sequences.of(cases.users[c]), &Step::item);
      std::ranges::sort(seen);
      seen.erase(std::ranges::unique(seen).begin(), seen.end());
      const Index left_out = std::ranges::count_if(seen, [&](Index item) {
        return kernels::dot(queries.row(q), network.items.row(item)) > own[q];
      });
      gains += gain_at(ahead[q] - std::min(left_out, ahead[q]));
    }
    return gains;
  });
}

/// mean += share × (weights − mean)
void move_toward(NetworkWeights& mean, const NetworkWeights& weights, float share,
                 const Context& context) {
  for (const auto layer :
       {&NetworkWeights::items, &NetworkWeights::hidden, &NetworkWeights::output}) {
    parallel_each(context, (mean.*layer).rows(), 512, [&](std::size_t row) {
      const std::span<float> own = (mean.*layer).row(row);
      std::ranges::transform(own, (weights.*layer).row(row), own.begin(),
                             [&](float old, float now) { return old + share * (now - old); });
    });
  }
}

class Epochs {
 public:
  Epochs(const Sequences& sequences, const NetworkOptions& options, const Context& context)
      : sequences_(sequences),
        batch_(options.batch),
        context_(context),
        trainer_(sequences, options, context),
        mean_(trainer_.weights()) {}

  const NetworkWeights& mean() const { return mean_; }

  /// Returns the loss.
  double run(std::size_t epoch) {
    constexpr std::size_t means_in_epoch = 32;
    const Random random = Random(context_.seed, "next-item batches").at(epoch);
    const Permutation order(sequences_.steps.size(), random.at(0));
    const Offset drawn = std::min<Offset>(sequences_.steps.size(), most_epoch_examples);
    std::vector<NetworkTrainer::Example> examples;
    double loss = 0;
    for (Offset next = 0, averaged = 0; next < drawn; examples.clear()) {
      for (; next < drawn && examples.size() < batch_; ++next) {
        const Offset at = order(next);
        const auto end = std::ranges::upper_bound(sequences_.offsets, at);
        if (at + 1 < *end)
          examples.push_back({static_cast<Index>(end - 1 - sequences_.offsets.begin()),
                              static_cast<Index>(at - end[-1])});
      }
      checkpoint(context_, {"sequence-net", next, drawn});
      if (!examples.empty()) loss += trainer_.descend(examples, random.at(next));
      if (next < drawn && (next - averaged) * means_in_epoch < drawn) continue;
      // The mean looks back over about the latest fifth of all training.
      const double done = 1.0 * epoch * drawn + next;
      move_toward(mean_, trainer_.weights(),
                  static_cast<float>(std::min(5 * (next - averaged) / done, 1.0)), context_);
      averaged = next;
    }
    return loss;
  }

 private:
  const Sequences& sequences_;
  std::size_t batch_;
  const Context& context_;
  NetworkTrainer trainer_;
  NetworkWeights mean_;
};

/// The weights, and their number of epochs.
std::pair<NetworkWeights, std::size_t> learn(const Settings& settings, const TrainingData& data,
                                             const Context& context) {
  Sequences sequences(data, context);
  const std::size_t patience = settings.integer("patience");
  const std::size_t users = sequences.with_transitions().size();
  if (users == 0)
    fail(ErrorCode::bad_data,
         "sequence-net has nothing to learn from: no user has two events, dislikes aside");
  const std::size_t affordable = std::min({most_cases, sequences.steps.size() / 40, users});
  const NextItemCases cases(sequences, patience > 0 && affordable >= least_cases ? affordable : 0,
                            context);
  Epochs epochs(sequences, options_of(settings, data), context);
  std::pair<NetworkWeights, std::size_t> best;
  constexpr double least_gain = 1.002;
  double highest = 0;
  std::size_t last_gain = 0;
  for (std::size_t epoch = 1; epoch <= settings.integer("epochs"); ++epoch) {
    if (!std::isfinite(epochs.run(epoch - 1)))
      fail(ErrorCode::numerical, "sequence-net diverged in epoch {}. Try a smaller step.", epoch);
    const double value = accuracy(epochs.mean().view(), sequences, cases, context);
    if (value >= highest) best = {epochs.mean(), epoch};
    if (value >= least_gain * highest) last_gain = epoch;
    highest = std::max(highest, value);
    if (patience > 0 && epoch >= last_gain + patience) break;
  }
  return best;
}

Arrays train(const Settings& settings, const TrainingData& data, const Context& context) {
  auto [weights, epochs] = learn(settings, data, context);
  Arrays arrays = store_factors({.items = std::move(weights.items)}, context);
  arrays.put("hidden", std::move(weights.hidden));
  arrays.put("output", std::move(weights.output));
  arrays.put_number("epochs", epochs);
  store_ties(data.all(), arrays);
  return arrays;
}

class NetworkFoldIn final : public FoldIn {
 public:
  explicit NetworkFoldIn(const StoredModel& model)
      : meaning_(model.catalogue.interpretation), ties_(stored_ties(model.arrays)) {
    const std::size_t rank = padded(model.settings.integer("rank"));
    const std::size_t hidden = padded(model.settings.integer("hidden"));
    network_ = {model.rows(Per::item, "item.factors", rank),
                model.arrays.matrix("hidden", pool_count * rank, hidden),
                model.arrays.matrix("output", pool_count * rank + hidden, rank)};
  }

  float fold_in(const Query& query, std::span<float> vector) const override {
    const std::vector<Step> steps = latest_steps(query, pooled_steps, ties_, meaning_);
    if (steps.empty()) return 0;
    SparseMatrix pools;
    add_pools(steps, pools);
    network_.encode(pools, {vector.data(), 1, vector.size(), vector.size()});
    return 0;
  }

 private:
  Interpretation meaning_;
  Ties ties_;
  SequenceNetwork network_;
};

void resolve(Settings& settings, const TrainingData& data) {
  const double events = data.all().events().size();
  // From 0 at 300 events an item to 1 at 15, where the network would soon learn them by heart.
  const double scarcity =
      std::clamp(std::log(300 * data.all_counts().shape.items / events) / std::log(20), 0.0, 1.0);
  settings.resolve("dropout", 0.2 + 0.2 * scarcity);
  settings.resolve("reg", 0.05 + 0.15 * scarcity);
  settings.resolve("negatives", std::min(3 * data.all_counts().shape.items, 767.0));
  settings.resolve("batch", 96 * std::clamp(std::round(std::sqrt(events) / 100), 1.0, 10.0));
}

double memory(const Settings& settings, const TrainingData& data) {
  const NetworkOptions options = options_of(settings, data);
  // Beside the trainer's own weights stand their mean, and the best of those, which is copied.
  return sequences_memory(data) + NetworkTrainer::memory(options, data.items()) +
         3 * dense_bytes(data.items(), options.rank);
}

}  // namespace

ModelDefinition definition() {
  return {
      .name = "sequence-net",
      .summary =
          "A shallow network that predicts the next item: the most accurate on long histories",
      .task = Task::lists,
      .needs_order = true,
      .parameters =
          {rank_parameter("128", log_range(32, 256),
                          "numbers in an item's vector, rounded up to a multiple of 16"),
           {"hidden", integers(1, 8192), "256", {}, "units of the hidden layer, rounded likewise"},
           {"dropout", reals(0, 0.9), "auto", linear_range(0, 0.6),
            "share of the units left out of each example"},
           {"reg", reals(0, 100), "auto", log_range(0.01, 1), "weight decay"},
           {"step", positive_reals(1), "0.004", log_range(0.001, 0.01), "learning rate"},
           {"negatives",
            integers(1, 1e5),
            "auto",
            {},
            "items that each batch sets against its targets"},
           {"batch", integers(1, 1e5), "auto", {}, "examples in one step"},
           {"epochs",
            integers(1, 1e5),
            "20",
            {},
            "the most passes over the data, of up to 2 million events each"},
           {"patience",
            integers(0, 1e5),
            "2",
            {},
            "stop after this many epochs with no gain on held-out events; 0 never does"}},
      .resolve = resolve,
      .memory = memory,
      .train = train,
      .open = open_with_fold_in<NetworkFoldIn>};
}

}  // namespace sparserec::models::sequence_net
