#include "recommend/batch.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "base/memory.hpp"
#include "base/parallel.hpp"
#include "recommend/sizes.hpp"

namespace sparserec {
namespace {

std::vector<Index> sorted_set(std::span<const Index> items) {
  std::vector<Index> set(items.begin(), items.end());
  std::erase(set, no_index);
  std::ranges::sort(set);
  set.erase(std::unique(set.begin(), set.end()), set.end());
  return set;
}

/// Only under a limit that was given, since the sum takes as long as a quick query.
void require_room_to_answer(const FittedModel& model, Uses uses, std::size_t batches,
                            const Context& context) {
  if (context.memory_limit == 0) return;
  const Sizes sizes(model.catalogue().seen, std::min(worker_count(context), batches));
  double bytes = model.recipe().query_memory(sizes, uses);
  for (const auto& [name, array] : model.arrays().all()) bytes += array.bytes.size();
  require_memory(context, bytes, "answering from " + model.recipe().definition().name);
}

}  // namespace

ItemLists::ItemLists(std::optional<std::span<const Index>> allowed, std::span<const Index> denied)
    : excluded(sorted_set(denied)) {
  if (allowed) only = sorted_set(*allowed);
}

Lister::Lister(const FittedModel& model, const BatchOptions& options)
    : model_(model),
      count_(options.count),
      keep_seen_(options.keep_seen),
      for_all_(options.only, options.exclude),
      filter_(options.filter, model) {}

void Lister::list(std::size_t queries, MakeQuery make, Take take, const Context& context,
                  std::span<const ItemLists> own) const {
  const std::size_t batch_size = model_.batch_size(count_);
  require_room_to_answer(model_, {.ratings = false}, block_count(queries, batch_size), context);
  const Filter common{.excluded = for_all_.excluded, .only = for_all_.only};
  parallel_for(context, queries, batch_size, [&](Block batch) {
    std::vector<QueryStorage> storage(batch.size());
    std::vector<ListRequest> requests(batch.size(), {.filter = common});
    for (std::size_t i = 0; i < batch.size(); ++i) {
      requests[i].query = make(batch.begin + i, storage[i]);
      requests[i].query.keeps_seen = keep_seen_;
      if (!keep_seen_) requests[i].filter.seen = requests[i].query.seen.indices;
      if (own.empty()) continue;
      const ItemLists& lists = own[batch.begin + i];
      requests[i].filter.excluded = lists.excluded;
      if (lists.only) requests[i].filter.only = lists.only;
      requests[i].filter.outer = &common;
    }
    auto rankings =
        model_.recommend(requests, Variety::first_depth(filter_.caps, count_), filter_.assortment);
    for (std::size_t i = 0; i < batch.size(); ++i) {
      Variety variety(filter_.caps);
      const auto rank_more = [&](std::size_t depth) {
        ListRequest request = requests[i];
        request.filter.variety = &variety;
        return model_.recommend({&request, 1}, depth, filter_.assortment).front();
      };
      take(batch.begin + i, requests[i], variety.choose(count_, std::move(rankings[i]), rank_more));
    }
  });
}

void estimate_pairs(const FittedModel& model, Estimator estimator, const IndexPairs& pairs,
                    MakeQuery make, FunctionRef<void(std::size_t, Prediction)> take,
                    const Context& context) {
  const bool rates = model.predicts_ratings();
  require_room_to_answer(model, {rates, !rates}, block_count(pairs.items.size(), 16), context);
  std::vector<std::tuple<Index, Index, std::size_t>> order(pairs.items.size());
  for (std::size_t p = 0; p < order.size(); ++p) order[p] = {pairs.users[p], pairs.items[p], p};
  std::ranges::sort(order);
  // A query holds one time for each item, so an item at another time starts another.
  std::vector<std::size_t> starts;
  for (std::size_t i = 0; i < order.size(); ++i) {
    const bool is_new_user = i == 0 || get<0>(order[i]) != get<0>(order[i - 1]);
    if (is_new_user || (get<1>(order[i]) == get<1>(order[i - 1]) &&
                        pairs.time_of(get<2>(order[i])) != pairs.time_of(get<2>(order[i - 1])))) {
      starts.push_back(i);
    }
  }
  starts.push_back(order.size());

  const auto estimate = [&](Block queries) {
    QueryStorage storage;
    for (std::size_t q = queries.begin; q < queries.end; ++q) {
      const auto own = std::span(order).subspan(starts[q], starts[q + 1] - starts[q]);
      std::vector<Index> items;
      std::vector<Index> dated;
      std::vector<Time> times;
      for (const auto& [user, item, pair] : own) {
        items.push_back(item);
        if (const std::optional<Time> time = pairs.time_of(pair)) {
          dated.push_back(item);
          times.push_back(*time);
        }
      }
      Query query = make(get<0>(own.front()), storage);
      query.timestamps = {dated, times};
      const std::vector<Prediction> answers = (model.*estimator)(query, items);
      for (std::size_t i = 0; i < own.size(); ++i) take(get<2>(own[i]), answers[i]);
    }
  };
  parallel_for(context, starts.size() - 1, 16, estimate, "predicting");
}

}  // namespace sparserec
