#include "recommend/nearest.hpp"

#include <algorithm>
#include <utility>

#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "recommend/compiled_filter.hpp"

namespace sparserec {
namespace {

[[noreturn]] void fail_without_notion(const FittedModel& model, std::string_view rows) {
  fail(ErrorCode::unsupported,
       "{} has no notion of similar {}. Use a model with factors, or compare the ratings "
       "themselves with ⟦similarity⟧",
       model.recipe().definition().name, rows);
}

class NeighborLister {
 public:
  NeighborLister(const FittedModel& model, const SimilarOptions& options)
      : model_(model), options_(options), filter_(options.filter, model) {}

  std::vector<std::vector<Ranked>> lists(std::span<const Index> items) const {
    auto lists = rankings(items, Variety::first_depth(filter_.caps, options_.count), nullptr);
    for (std::size_t i = 0; i < items.size(); ++i) {
      Variety variety(filter_.caps);
      lists[i] = variety.choose(options_.count, std::move(lists[i]), [&](std::size_t depth) {
        return rankings(items.subspan(i, 1), depth, &variety).front();
      });
    }
    return lists;
  }

 private:
  /// An item that nobody has had is compared by its features, for which users do not matter.
  Recipe::Evidence evidence_for(Index item) const {
    const Catalogue& catalogue = model_.catalogue();
    const bool is_new = item == no_index || catalogue.support[item] == 0;
    const std::size_t users = options_.min_users.value_or(is_new ? 0 : catalogue.neighbor_support);
    Recipe::Evidence evidence = model_.recipe().evidence(catalogue);
    evidence.minimum = std::clamp<std::size_t>(users, evidence.minimum, no_index);
    return evidence;
  }

  std::vector<std::vector<Ranked>> rankings(std::span<const Index> items, std::size_t depth,
                                            const Variety* variety) const {
    const ItemSet* const allowed =
        filter_.assortment != nullptr ? &filter_.assortment->allowed : nullptr;
    std::vector<Shortlist> best;
    best.reserve(items.size());
    std::vector<Index> known;
    std::vector<ScoreSink*> sinks;
    for (const Index& item : items) {
      best.emplace_back(depth,
                        Filter{.excluded = {&item, 1}, .allowed = allowed, .variety = variety},
                        evidence_for(item), std::nullopt, model_.catalogue().popularity);
      if (item == no_index) continue;
      known.push_back(item);
      sinks.push_back(&best.back());
    }
    if (!model_.scorer().similar_to_each(known, sinks)) fail_without_notion(model_, "items");
    std::vector<std::vector<Ranked>> ranked;
    ranked.reserve(best.size());
    for (Shortlist& list : best) ranked.push_back(std::move(list).take());
    return ranked;
  }

  const FittedModel& model_;
  const SimilarOptions& options_;
  FilterView filter_;
};

}  // namespace

void nearest_items(const FittedModel& model, std::span<const Index> items,
                   const SimilarOptions& options,
                   FunctionRef<void(std::size_t, std::span<const Ranked>)> take,
                   const Context& context) {
  const NeighborLister lister(model, options);
  parallel_for(context, items.size(), model.batch_size(options.count), [&](Block batch) {
    const auto lists = lister.lists(items.subspan(batch.begin, batch.size()));
    for (std::size_t i = 0; i < batch.size(); ++i) take(batch.begin + i, lists[i]);
  });
}

std::vector<Ranked> nearest_users(const FittedModel& model, Index user, std::size_t count) {
  QueryStorage storage;
  const Query query = model.query(user, storage);
  if (query.seen.empty()) return {};
  Shortlist best(count, {.excluded = {&user, 1}});
  if (!model.scorer().similar_users(query, best)) fail_without_notion(model, "users");
  return std::move(best).take();
}

}  // namespace sparserec
