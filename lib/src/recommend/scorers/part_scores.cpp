#include "recommend/scorers/part_scores.hpp"

#include <algorithm>
#include <utility>

#include "base/loops.hpp"
#include "kernels/scores.hpp"
#include "kernels/selection.hpp"
#include "linalg/top_k.hpp"

namespace sparserec {
namespace {

constexpr std::size_t very_large_catalogue = 100'000;
constexpr std::size_t most_nominees = 4000;

/// Keeps what it is offered: the `most` best of each offer, and any that tie with those.
struct Offers final : ScoreSink {
  explicit Offers(std::size_t limit) : most(limit) {}

  void offer(std::span<const Index> some, std::span<const float> their_scores) override {
    if (some.size() <= most) {
      items.insert(items.end(), some.begin(), some.end());
      scores.insert(scores.end(), their_scores.begin(), their_scores.end());
      return;
    }
    thread_local std::vector<float> scratch;
    thread_local std::vector<Index> best;
    const std::size_t room = some.size() + kernels::tile_rows;
    const float least = kernels::kth_largest(their_scores, most, room_in(scratch, room).data());
    const std::size_t count =
        kernels::positions_at_least(their_scores, least, room_in(best, room).data());
    const std::size_t first = items.size();
    items.resize(first + count);
    scores.resize(first + count);
    for (std::size_t i = 0; i < count; ++i) {
      items[first + i] = some[best[i]];
      scores[first + i] = their_scores[best[i]];
    }
  }
  void offer_run(Index first, std::span<const float> their_scores) override {
    offer(consecutive(their_scores.size(), first), their_scores);
  }

  std::size_t most;
  std::vector<Index> items;
  std::vector<float> scores;
};

std::vector<Offers> ask_part(const FittedPart& part, bool takes_best,
                             std::span<const Query> queries) {
  // A new item has no other way into a list.
  takes_best &= !part.recipe.definition().scores_unrated_items;
  std::vector<Offers> offers = mapped(queries, [&](const Query& query) {
    return Offers(takes_best ? most_nominees + query.seen.size() : no_index);
  });
  std::vector<Query> asked;
  std::vector<ScoreSink*> sinks;
  for (std::size_t q = 0; q < queries.size(); ++q) {
    if (!part.recipe.can_rank(queries[q])) continue;
    asked.push_back(queries[q]);
    sinks.push_back(&offers[q]);
  }
  for (std::size_t first = 0; first < asked.size(); first += part.scorer->batch_size()) {
    const std::size_t count = std::min(part.scorer->batch_size(), asked.size() - first);
    part.scorer->rank({&asked[first], count}, {&sinks[first], count});
  }
  return offers;
}

/// Gives each item a place, unless it has one. There is no branch, since that is a coin toss.
void give_places(std::span<const Index> items, PartScores& scores) {
  Index size = scores.items.size();
  scores.items.resize(size + items.size());
  for (const Index item : items) {
    const Index known = scores.places[item];
    scores.items[size] = item;
    size += known == 0 ? 1 : 0;
    scores.places[item] = known == 0 ? size : known;
  }
  scores.items.resize(size);
}

/// Fills a part's row, and returns its lowest score.
float put_on_scale(const Offers& offers, Recipe::Evidence evidence, std::size_t seen,
                   std::span<const Index> places, std::span<float> row) {
  std::ranges::fill(row, no_estimate);
  const SparseRow offered{offers.items, offers.scores};
  for (std::size_t i = 0; i < offered.size(); ++i) {
    const Index item = offered.indices[i];
    if (evidence.minimum == 0 || evidence.counts[item] >= evidence.minimum)
      row[places[item] - 1] = offered.values[i];
  }
  const auto [count, sum, low, high] = kernels::range_of(row.subspan(seen));
  if (count == 0) return 0;

  // Scores that are all alike are all the best.
  const double mean = sum / count;
  const auto scale =
      static_cast<float>(low < high && mean < high ? std::min(1 / (high - mean), 1e37) : 0);
  for (float& score : row) score = 1 + (score - high) * scale;
  return std::min(1 + (low - high) * scale, 0.0F);
}

}  // namespace

void score_parts(std::span<const FittedPart> parts, const Catalogue& catalogue, Nominees nominees,
                 std::span<const Query> queries,
                 FunctionRef<void(std::size_t, const PartScores&)> take) {
  const bool takes_best = nominees == Nominees::best && catalogue.items > very_large_catalogue;
  const auto offers =
      mapped(parts, [&](const FittedPart& part) { return ask_part(part, takes_best, queries); });
  // Zeros that outlive the call. It takes them away, since an ensemble may hold another.
  thread_local std::vector<Index> spare_places;
  PartScores scores{.lowest = std::vector<float>(parts.size()),
                    .places = std::exchange(spare_places, {})};
  scores.places.resize(std::max<std::size_t>(scores.places.size(), catalogue.items));
  for (std::size_t q = 0; q < queries.size(); ++q) {
    give_places(queries[q].seen.indices, scores);
    for (const std::vector<Offers>& of_part : offers) give_places(of_part[q].items, scores);
    scores.values = Matrix(parts.size(), scores.items.size());
    for (std::size_t k = 0; k < parts.size(); ++k) {
      scores.lowest[k] =
          put_on_scale(offers[k][q], parts[k].recipe.evidence(catalogue), queries[q].seen.size(),
                       scores.places, scores.values.row(k).first(scores.items.size()));
    }
    take(q, scores);
    for (const Index item : scores.items) scores.places[item] = 0;
    scores.items.clear();
  }
  spare_places = std::move(scores.places);
}

}  // namespace sparserec
