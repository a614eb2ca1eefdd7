#include "eval/answers.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "base/fail.hpp"
#include "base/memory.hpp"
#include "data/footprint.hpp"
#include "linalg/csr.hpp"

namespace sparserec {
namespace {

constexpr std::size_t users_in_block = 256;

std::span<const Ranked> head(const std::vector<Ranked>& list, const Metric& metric) {
  return std::span(list).first(std::min(list.size(), metric.cutoff));
}

std::vector<Index> listed_users(const Protocol& protocol) {
  return {protocol.listed_users().begin(), protocol.listed_users().end()};
}

Measurement accuracy(const Metric& metric, const Lists& lists, const Protocol& protocol,
                     const Context& context) {
  std::vector<double> values(lists.size());
  parallel_for(context, lists.size(), users_in_block, [&](Block block) {
    std::vector<std::size_t> hits;
    for (std::size_t u = block.begin; u < block.end; ++u) {
      const SparseRow relevant = protocol.relevant(u);
      const std::span<const Ranked> list = head(lists[u], metric);
      hits.clear();
      for (std::size_t place = 0; place < list.size(); ++place) {
        if (find_entry(relevant, list[place].item)) hits.push_back(place);
      }
      values[u] = list_accuracy(metric, hits, relevant.size());
    }
  });
  return ratio_of_sums(listed_users(protocol), values, std::vector<double>(lists.size(), 1),
                       context);
}

/// The share of the catalogue that is in some list. A user's influence is the jackknife's: the
/// items that only their list holds.
Measurement coverage(const Metric& metric, const Lists& lists, const Protocol& protocol,
                     const Context& context) {
  std::vector<Index> appearances(protocol.fold().train.items().size());
  for (const std::vector<Ranked>& list : lists) {
    for (const Ranked& entry : head(list, metric)) ++appearances[entry.item];
  }
  appearances = total_counts(appearances, 0, context).by_item;
  // After a cut in time the fold also has the items of a table that nobody ever chose.
  double items = appearances.size();
  if (const Fold& fold = protocol.fold(); !fold.cut_in_time.empty()) {
    const std::vector<Index> earlier = count_entries(fold.train.matrix(), context).by_item;
    const std::vector<Index> later = count_entries(fold.test.matrix(), context).by_item;
    for (std::size_t item = 0; item < appearances.size(); ++item)
      items -= earlier[item] + later[item] + appearances[item] == 0;
  }
  std::vector<double> own(lists.size());
  for (std::size_t u = 0; u < lists.size(); ++u) {
    for (const Ranked& entry : head(lists[u], metric)) own[u] += appearances[entry.item] == 1;
  }
  const double users = total_count(own.size(), context);
  const double usual = total_count(std::accumulate(own.begin(), own.end(), 0.0), context) / users;
  for (double& count : own) count = (count - usual) / items;
  return {1 - (items - std::ranges::count_if(appearances, std::identity())) / items,
          listed_users(protocol), std::move(own)};
}

/// The mean of −log₂ of the share of training users who have a listed item. An item that none has
/// counts as if one did.
Measurement novelty(const Metric& metric, const Lists& lists, const Protocol& protocol,
                    const Context& context) {
  const SparseView train = protocol.fold().train.matrix();
  const Counts trained = count_entries(train, context);
  std::vector<double> bits(lists.size());
  std::vector<double> counts(lists.size());
  for (std::size_t u = 0; u < lists.size(); ++u) {
    for (const Ranked& entry : head(lists[u], metric)) {
      bits[u] += std::log2(trained.shape.users / std::max<Index>(trained.by_item[entry.item], 1));
      counts[u] += 1;
    }
  }
  return ratio_of_sums(listed_users(protocol), bits, counts, context);
}

}  // namespace

Measurement measure(const Metric& metric, std::span<const Prediction> estimates,
                    const Protocol& protocol, const Context& context) {
  const SparseView targets = protocol.targets();
  auto users = indices_where(targets.rows, [&](Index user) { return targets.row_size(user) > 0; });
  const bool is_squared = metric.kind == Metric::Kind::rmse;
  std::vector<double> sums(users.size());
  std::vector<double> counts(users.size());
  parallel_each(context, users.size(), users_in_block, [&](std::size_t u) {
    for (Offset at = targets.offsets[users[u]]; at < targets.offsets[users[u] + 1]; ++at) {
      const double error = double{estimates[at].score} - targets.values[at];
      sums[u] += is_squared ? error * error : std::abs(error);
    }
    counts[u] = targets.row_size(users[u]);
  });
  const Measurement mean = ratio_of_sums(std::move(users), sums, counts, context);
  return is_squared ? square_root(mean) : mean;
}

Measurement measure(const Metric& metric, const Lists& lists, const Protocol& protocol,
                    const Context& context) {
  if (metric.kind == Metric::Kind::coverage) return coverage(metric, lists, protocol, context);
  if (metric.kind == Metric::Kind::novelty) return novelty(metric, lists, protocol, context);
  return accuracy(metric, lists, protocol, context);
}

double judging_memory(const Fold& fold, Uses wanted, std::size_t list_length, std::size_t tallies) {
  const SparseView test = fold.whole_test().matrix();
  double tested_users = 0;
  for (Index user = 0; user < test.rows; ++user) tested_users += test.row_size(user) > 0;
  double parts = entry_footprint(fold.test);
  if (fold.histories) parts += entry_footprint(*fold.histories);
  double bytes = parts;
  // The whole has the entries of all the parts, and offsets of its own.
  if (!fold.source.expired())
    bytes += parts + entry_footprint(fold.train) - sparse_bytes(test.rows, 0);
  if (fold.with_repeats) bytes += entry_footprint(*fold.with_repeats);
  if (!fold.cut_in_time.empty()) bytes += footprint(fold.train);  // The model gets a narrowed copy.
  if (wanted.ratings) bytes += 1.0 * sizeof(Prediction) * test.entries();
  if (wanted.lists) {
    constexpr double per_list = 48;  // Its vector, its block of the heap and its user.
    const double length = std::min<double>(list_length, test.columns);
    bytes += sparse_bytes(test.rows, test.entries()) +
             tested_users * (per_list + length * sizeof(Ranked));
  }
  if (!fold.cut_in_time.empty()) tallies *= 3;  // New and returning users have theirs.
  // A tally has an influence for each user, and a measurement three numbers for each tested one.
  return bytes + (4.0 + 8.0 * tallies) * test.rows + 28 * tested_users;
}

Answers fit_and_ask(const Recipe& recipe, const Protocol& protocol, Uses wanted,
                    std::size_t list_length, SvdMemo* memo, const Context& context) {
  const Ratings train = training_part(protocol.fold(), recipe.definition().scores_unrated_items,
                                      protocol.among(), protocol.has_prefixes(), context);
  const Uses uses{wanted.ratings && recipe.predicts_ratings(train.interpretation()), wanted.lists};
  const Stopwatch stopwatch;
  const FittedModel model = [&] {
    const TrainingData data(train, uses, context, memo);
    return FittedModel::fit(recipe, data, holding(context, recipe.query_memory(data)));
  }();
  Answers answers{.fit_seconds = stopwatch.seconds()};
  if (uses.ratings) answers.estimates = protocol.predict(model, context);
  if (uses.lists) answers.lists = protocol.recommend(model, list_length, context);
  answers.test_seconds = stopwatch.seconds() - answers.fit_seconds;
  return answers;
}

std::optional<Measurement> measure(const Metric& metric, const Answers& answers,
                                   const Protocol& protocol, const Context& context) {
  const std::size_t given = metric.is_error() ? answers.estimates.size() : answers.lists.size();
  if (total_count(given, context) == 0) return std::nullopt;
  return metric.is_error() ? measure(metric, std::span(answers.estimates), protocol, context)
                           : measure(metric, answers.lists, protocol, context);
}

void require_relevant_items(const Protocol& protocol, std::string_view part,
                            const Context& context) {
  if (total_count(protocol.listed_users().size(), context) > 0) return;
  fail(ErrorCode::bad_data,
       "no {} rating is liked ({} and up), so lists cannot be judged; see ⟦liked⟧", part,
       protocol.fold().train.interpretation().liked);
}

}  // namespace sparserec
