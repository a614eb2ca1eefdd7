#include "recommend/fitted_model.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/all_reduce.hpp"
#include "base/fail.hpp"
#include "base/loops.hpp"
#include "base/memory.hpp"
#include "base/strings.hpp"
#include "data/windows.hpp"
#include "recommend/catalogue.hpp"
#include "recommend/models/table.hpp"
#include "recommend/outliers.hpp"
#include "recommend/sizes.hpp"

namespace sparserec {

void require_ratings(const Recipe& recipe, const Interpretation& interpretation) {
  if (recipe.predicts_ratings(interpretation)) return;
  fail(ErrorCode::unsupported, "{} cannot predict ratings{}; judge its lists, as by ndcg@10",
       recipe.definition().name,
       interpretation.is_explicit() ? ": it only ranks items" : " from implicit feedback");
}

void require_cluster_support(const Recipe& recipe, const Context& context) {
  const ModelDefinition& model = recipe.definition();
  if (!model.scales_out) {
    std::vector<std::string> names;
    for (const ModelDefinition& other : all_models()) {
      if (other.scales_out) names.push_back(other.name);
    }
    require_one_machine(context, model.name, "choose one of " + join(names, ", "));
  } else if (!model.scale_out_solver.empty()) {
    const std::string& solver = recipe.settings().text("solver");
    if (solver == model.scale_out_solver) return;
    require_one_machine(context, model.name + ":solver=" + solver,
                        "give solver=" + model.scale_out_solver);
  }
}

void require_cluster_support(std::string_view spec, const Context& context) {
  if (is_distributed(context)) require_cluster_support(find_recipe(spec), context);
}

void require_room(const Recipe& recipe, const TrainingData& data, const Context& context) {
  const double needed = recipe.memory(data);
  // A process of a cluster cannot weigh the other models on its own.
  if (is_distributed(context)) require_memory(context, needed, recipe.definition().name);
  if (needed <= memory_left(context)) return;
  std::vector<std::string> smaller;
  for (const ModelDefinition& model : all_models()) {
    Recipe other(model, model.name);
    const bool is_alike =
        (model.task == Task::ratings) == (recipe.definition().task == Task::ratings);
    if (!is_alike || model.scores_unrated_items || model.needs_order) continue;
    other.resolve(data);
    if (other.memory(data) <= memory_left(context)) smaller.push_back(model.name);
  }
  fail(ErrorCode::out_of_memory, "{} needs about {} on this data, and the memory limit is {}. {}",
       recipe.definition().name, format_bytes(context.memory_held + needed),
       format_bytes(memory_limit(context)),
       smaller.empty() ? "No model would fit; raise ⟦memory⟧."
                       : "At their default settings these would fit: " + join(smaller, ", ") + ".");
}

FittedModel FittedModel::fit(Recipe recipe, const TrainingData& data, const Context& context) {
  require_cluster_support(recipe, context);
  recipe.resolve(data);
  require_room(recipe, data, context);
  report_caps(recipe.settings(), data, context);
  checkpoint(context);
  if (context.memory_limit > 0) release_free_memory();
  return of(recipe.settings(), recipe.train(data, holding(context, shared_memory(data))), data);
}

FittedModel FittedModel::of(const Settings& settings, const Arrays& trained,
                            const TrainingData& data) {
  Arrays arrays;
  arrays.put_folder("model", trained);
  arrays.readers = data.all().provenance().readers;
  arrays.put_text("spec", settings.spec());
  arrays.put("user.ids", data.all().users().texts());
  arrays.put("item.ids", data.all().items().texts());
  arrays.put("item.titles", data.all().metadata().titles());
  if (const std::string& weights = data.all().provenance().event_weights; !weights.empty())
    arrays.put_text("event_weights", weights);
  store_labels(data.all().metadata(), arrays);
  store_catalogue(data, arrays);
  return FittedModel(std::move(arrays), data.context());
}

FittedModel::FittedModel(Arrays arrays, const Context& context)
    : arrays_(std::move(arrays)),
      recipe_(find_recipe(arrays_.text("spec"))),
      users_(arrays_.contains("user.ids") ? arrays_.texts("user.ids") : Texts()),
      items_(arrays_.texts("item.ids")),
      titles_(arrays_.texts("item.titles")),
      labels_(arrays_, items_.size()),
      catalogue_(open_catalogue(arrays_, users_.size(), items_.size(), context)),
      evidence_(recipe_.evidence(catalogue_)),
      scorer_(recipe_.open(arrays_.folder("model"), catalogue_)),
      fallback_scores_(scorer_->fallback_scores()),
      by_fallback_score_(descending_order(fallback_scores_)) {
  if (!titles_.empty() && titles_.size() != items_.size()) fail_malformed_array("item.titles");
  if (recipe_.predicts_ratings(catalogue_.interpretation)) {
    baseline_ = Baseline::open(arrays_.folder("model"), items_.size());
  }
}

Query FittedModel::query_with_added(Index user, QueryStorage& storage) const {
  if (!storage.has_added()) return query(user, storage);
  if (user != no_index) {
    storage.put_first(catalogue_.events.row(user), [&] {
      return end_of_log_.get([&] { return end_of_log(catalogue_.events.times, {.threads = 1}); });
    });
  }
  return storage.make(catalogue_.interpretation);
}

float FittedModel::history_value(std::string_view item, std::optional<float> given) const {
  constexpr float largest_count = 1e15F;
  const Interpretation& meaning = catalogue_.interpretation;
  const float value = given.value_or(meaning.is_explicit() ? meaning.scale.max : 1);
  const bool is_in_range = meaning.is_explicit() ? value == meaning.scale.clip(value)
                                                 : value > 0 && value <= largest_count;
  if (is_in_range || !is_rated(value)) return value;
  // Training data that has entries without a rating wrote them as 0.
  if (value == 0 && !std::ranges::equal(catalogue_.support, catalogue_.ratings)) return unrated;
  if (!meaning.is_explicit()) {
    fail(ErrorCode::bad_data, "'{}' has a count of {}; it must be above 0 and at most {:g}", item,
         value, largest_count);
  }
  fail(ErrorCode::bad_data,
       "'{}' is rated {}, and this model's scale is {} to {}. Correct the rating, or train with a "
       "wider ⟦scale⟧",
       item, value, meaning.scale.min, meaning.scale.max);
}

std::vector<Prediction> FittedModel::predict(const Query& query,
                                             std::span<const Index> items) const {
  require_ratings(recipe_, catalogue_.interpretation);
  const std::vector<float> ratings = query.rated.empty()
                                         ? std::vector<float>(items.size(), no_estimate)
                                         : recipe_.predict(*scorer_, catalogue_, query, items);

  std::vector<Prediction> estimates;
  estimates.reserve(items.size());
  std::optional<double> user_offset;
  auto next = ratings.begin();
  for (const Index item : items) {
    float rating = *next++;
    const bool fallback = std::isnan(rating);
    if (fallback) {
      if (!user_offset) user_offset = baseline_->offset(query.rated);
      rating = static_cast<float>(*user_offset + (item == no_index ? 0 : baseline_->items[item]));
    }
    estimates.push_back({catalogue_.interpretation.scale.clip(rating), fallback});
  }
  return estimates;
}

std::vector<Prediction> FittedModel::score(const Query& query, std::span<const Index> items) const {
  const bool can_rank = recipe_.can_rank(query);
  ScoreArray own(items_.size());
  ScoreSink* const sink = &own;
  if (can_rank) scorer_->rank({&query, 1}, {&sink, 1});

  const bool lists_ratings = recipe_.definition().task == Task::ratings;
  std::vector<Prediction> estimates =
      lists_ratings ? predict(query, items) : std::vector<Prediction>(items.size());
  for (std::size_t i = 0; i < items.size(); ++i) {
    const Index item = items[i];
    estimates[i].fallback = true;
    if (item == no_index || (evidence_.minimum > 0 && evidence_.counts[item] == 0)) continue;
    if (!std::isnan(own.scores()[item])) estimates[i] = {own.scores()[item], false};
    if (!can_rank && !lists_ratings) estimates[i].score = share(item);
  }
  return estimates;
}

std::vector<std::vector<Ranked>> FittedModel::recommend(std::span<const ListRequest> requests,
                                                        std::size_t count,
                                                        const Assortment* among) const {
  std::vector<Shortlist> shortlists;
  shortlists.reserve(requests.size());
  std::vector<Query> queries;
  std::vector<ScoreSink*> sinks;
  for (const ListRequest& request : requests) {
    Filter filter = request.filter;
    if (among != nullptr) filter.allowed = &among->allowed;
    shortlists.emplace_back(count, filter, evidence_, request.tie_seed, catalogue_.popularity);
    if (!recipe_.can_rank(request.query)) continue;
    queries.push_back(request.query);
    sinks.push_back(&shortlists.back());
  }
  const bool is_narrowed = among != nullptr && among->rank;
  if (!queries.empty()) is_narrowed ? among->rank(queries, sinks) : scorer_->rank(queries, sinks);

  std::vector<std::vector<Ranked>> lists(requests.size());
  for (std::size_t r = 0; r < requests.size(); ++r) {
    const float lowest_offered = shortlists[r].lowest_score();
    lists[r] = std::move(shortlists[r]).take();
    if (lists[r].size() == count) continue;
    const std::vector<Ranked> rest = fillers(requests[r], among, count, lists[r]);
    // A filler scores no higher than any item that the model lists, filtered out or not.
    const float ceiling =
        is_narrowed && !rest.empty() ? find_lowest_score(requests[r]) : lowest_offered;
    for (const Ranked& filler : rest)
      lists[r].push_back({filler.item, std::min(filler.score, ceiling), true});
  }
  return lists;
}

Assortment FittedModel::assortment(ItemSet allowed) const {
  std::vector<Index> in_order = members_among(fallback_order(), allowed);
  // With most items left, a scorer would copy much and gain little.
  const bool is_narrow = in_order.size() <= 0.75 * allowed.size();
  Scorer::Rank rank = is_narrow ? scorer_->rank_among(allowed) : nullptr;
  return {std::move(allowed), std::move(in_order), std::move(rank)};
}

std::size_t FittedModel::batch_size(std::size_t count) const {
  constexpr std::size_t most_picks = 1 << 16;
  const std::size_t length = std::min<std::size_t>(count, items_.size());
  return std::clamp<std::size_t>(most_picks / (length + 1), 1, scorer_->batch_size());
}

float FittedModel::share(Index item) const {
  if (!fallback_scores_.empty()) return fallback_scores_[item];
  return static_cast<float>(catalogue_.popularity[item] / catalogue_.training_users);
}

std::span<const Index> FittedModel::fallback_order() const {
  return fallback_scores_.empty() ? catalogue_.by_popularity : by_fallback_score_;
}

std::vector<Ranked> FittedModel::fillers(const ListRequest& request, const Assortment* among,
                                         std::size_t count, std::span<const Ranked> list) const {
  std::vector<Index> taken = mapped(list, &Ranked::item);
  std::ranges::sort(taken);
  const Filter filter{.excluded = taken,
                      .outer = &request.filter,
                      .allowed = among != nullptr ? &among->allowed : nullptr};
  Shortlist popular(count - list.size(), filter, {}, request.tie_seed);
  const std::span<const Index> by_share = among != nullptr ? among->fillers : fallback_order();
  for (const Index item : request.filter.only.value_or(by_share)) {
    if (share(item) < popular.threshold() && !request.filter.only) break;
    popular.consider(item, share(item));
  }
  return std::move(popular).take();
}

float FittedModel::find_lowest_score(const ListRequest& request) const {
  Shortlist none(1, {.seen = request.filter.seen, .only = std::span<const Index>()}, evidence_);
  ScoreSink* const sink = &none;
  if (recipe_.can_rank(request.query)) scorer_->rank({&request.query, 1}, {&sink, 1});
  return none.lowest_score();
}

}  // namespace sparserec
