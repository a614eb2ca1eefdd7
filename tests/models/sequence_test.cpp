// sequence and sequence-net against their definitions.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/random.hpp"
#include "recommend/training/network_trainer.hpp"
#include "support/samples.hpp"

namespace sparserec::testing {
namespace {

constexpr Index walk_items = 20;
using Walk = std::vector<Step>;  // Oldest first.

/// Most steps go one or two items on. Some pauses are long.
std::vector<Walk> random_walks(std::size_t count) {
  Random random(1, "walks");
  std::vector<Walk> walks(count);
  for (Walk& walk : walks) {
    Step step{static_cast<Index>(random.below(walk_items)), 1'700'000'000};
    for (std::size_t left = 2 + random.below(7); left > 0; --left) {
      walk.push_back(step);
      step.item =
          (step.item + (random.uniform() < 0.8 ? 1 + random.below(2) : random.below(walk_items))) %
          walk_items;
      step.time += 1 + random.below(600);
    }
  }
  return walks;
}

Ratings log_of(const std::vector<Walk>& walks) {
  std::vector<Triple<std::int64_t>> rows;
  for (std::size_t user = 0; user < walks.size(); ++user) {
    for (const auto [item, time] : walks[user])
      rows.push_back({static_cast<std::int64_t>(user), item, 1, time});
  }
  return Ratings::from_triples(rows);
}

double link_across(const Walk& walk, std::size_t first, std::size_t last) {
  double link = 1;
  for (std::size_t at = first; at < last; ++at)
    link *= std::pow(1 + (walk[at + 1].time - walk[at].time) / 60.0, -0.05);
  return link;
}

}  // namespace

TEST_CASE("sequence gives the scores of its formula") {
  const std::vector<Walk> walks = random_walks(60);
  const FittedModel model = fit_model(
      "sequence:gap_decay=0.9,backward=0.5,length_damping=0.3,target_damping=0.2,saturation=0.25,"
      "time_power=0.05,"
      "step_decay=0.8,step_power=0.4,source_damping=0.6,second_hop=0.7,repeat=2,repeat_decay=0.5",
      log_of(walks));
  Dense t(walk_items, std::vector<double>(walk_items));
  std::vector<double> counts(walk_items);
  for (const Walk& walk : walks) {
    for (std::size_t a = 0; a < walk.size(); ++a) {
      ++counts[walk[a].item];
      for (std::size_t b = a + 1; b < walk.size(); ++b) {
        if (walk[a].item == walk[b].item) continue;
        const double weight =
            std::pow(0.9, b - a - 1) * std::pow(walk.size(), -0.3) * link_across(walk, a, b);
        t[walk[a].item][walk[b].item] += weight;
        t[walk[b].item][walk[a].item] += 0.5 * weight;
      }
    }
  }
  for (std::vector<double>& row : t) {
    for (Index i = 0; i < walk_items; ++i)
      row[i] = std::pow(row[i], 0.75) * std::pow(counts[i], -0.2);
  }

  for (Index user = 0; user < 10; ++user) {
    const Walk& walk = walks[user];
    std::vector<double> first(walk_items);
    std::vector<double> repeats(walk_items);
    for (std::size_t at = 0; at < walk.size(); ++at) {
      const double d = walk.size() - 1 - at;
      const Index j = walk[at].item;
      const double w =
          std::pow(0.8, d) * std::pow(1 + d, -0.4) * link_across(walk, at, walk.size() - 1);
      for (Index i = 0; i < walk_items; ++i) first[i] += w * std::pow(counts[j], -0.6) * t[j][i];
      repeats[j] = 2 * std::pow(0.5, d);
    }
    std::vector<Index> starts = descending_order(first);
    starts.resize(12);
    const double total = std::accumulate(starts.begin(), starts.end(), 0.0,
                                         [&](double sum, Index k) { return sum + first[k]; });
    QueryStorage storage;
    const std::vector<Prediction> scores =
        model.score(model.query(user, storage), consecutive(walk_items));
    for (Index i = 0; i < walk_items; ++i) {
      double expected = first[i] / first[starts[0]] + repeats[i];
      for (const Index k : starts)
        expected += 0.7 * first[k] / total * t[k][i] / std::ranges::max(t[k]);
      CHECK(scores[i].score == doctest::Approx(expected).epsilon(1e-4));
    }
  }
}

TEST_CASE("the network's first step goes down the slope of its loss") {
  const TrainingData data(log_of(random_walks(150)), {}, {});
  const Sequences sequences(data, {});
  std::vector<NetworkTrainer::Example> examples(150);
  for (Index user = 0; user < examples.size(); ++user) examples[user] = {user, 0};
  const Context context;
  NetworkOptions options{.rank = 16,
                         .hidden = 32,
                         .negatives = 16,
                         .batch = 192,
                         .step = 1e-3,
                         .dropout = 0.2,
                         .masks_history = true};
  NetworkTrainer moving(sequences, options, context);
  moving.descend(examples, Random(1, "batch"));
  options.step = 0;
  NetworkTrainer still(sequences, options, context);

  Random random(2, "weights");
  for (const auto layer :
       {&NetworkWeights::items, &NetworkWeights::hidden, &NetworkWeights::output}) {
    Matrix& weights = const_cast<NetworkWeights&>(still.weights()).*layer;
    int checked = 0;
    for (int trial = 0; trial < 150; ++trial) {
      const std::size_t row = random.below(weights.rows());
      const std::size_t column = random.below(weights.columns());
      const float before = weights(row, column);
      const auto loss_at = [&](float value) {
        weights(row, column) = value;
        return still.descend(examples, Random(1, "batch"));
      };
      const double rise = loss_at(before + 0.01F) - loss_at(before - 0.01F);
      weights(row, column) = before;
      if (std::abs(rise) < 4e-5) continue;  // Rounding.
      ++checked;
      CHECK(rise * ((moving.weights().*layer)(row, column) - before) < 0);
    }
    CHECK(checked > 20);
  }
}

TEST_CASE("both learn what comes next, and give the same bytes at any thread count") {
  const Ratings log = log_of(random_walks(1500));
  for (const char* spec : {"sequence", "sequence-net:rank=16,hidden=16,batch=200"}) {
    const FittedModel model = fit_model(spec, log, {.threads = 1});
    const FittedModel again = fit_model(spec, log, {.threads = 5});
    for (Index item = 0; item < walk_items; ++item) {
      QueryStorage storage;
      storage.add((item + 9) % walk_items, 1, {});
      storage.add(item, 1, {});
      const Query query = storage.make(log.interpretation());
      const ListRequest request{query, {.seen = query.seen.indices}};
      const auto lists = model.recommend({&request, 1}, 2);
      CHECK(lists == again.recommend({&request, 1}, 2));
      for (const Ranked& entry : lists[0])
        CHECK((entry.item + walk_items - item) % walk_items <= 2);
    }
  }
  CHECK(
      fit_model("sequence-net:rank=16,hidden=16,epochs=500", log).arrays().number("model/epochs") <
      100);
}

}  // namespace sparserec::testing
