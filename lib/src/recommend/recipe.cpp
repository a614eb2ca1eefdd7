#include "recommend/recipe.hpp"

#include <algorithm>
#include <cmath>

#include "base/all_reduce.hpp"
#include "base/fail.hpp"
#include "base/strings.hpp"
#include "data/events.hpp"
#include "data/interpret.hpp"
#include "recommend/decay.hpp"
#include "recommend/outliers.hpp"
#include "recommend/sizes.hpp"

namespace sparserec {
namespace {

/// The highest predicted ratings go to the items with the noisiest estimates. So lists leave out
/// the rarest items that together hold a third of the ratings. The threshold lies from 10 to
/// √users, and small data has none.
double default_min_support(const TrainingData& data) {
  std::vector<Index> counts = data.rated_counts().by_item;
  std::ranges::sort(counts);
  auto item = counts.begin();
  for (double held = *item; held < data.shape().entries / 3; held += *item) ++item;
  const double users = data.shape().users;
  return std::floor(std::min({std::max<double>(*item, 10), std::sqrt(users), users / 20}));
}

}  // namespace

ModelDefinition with_common_parameters(ModelDefinition definition) {
  if (definition.task == Task::ratings) {
    definition.parameters.push_back(
        {.name = "min_support",
         .domain = integers(1, 1e9),
         .default_value = "auto",
         .help = "ratings that an item needs before its predicted rating may place it in a list"});
  }
  if (definition.decays) definition.parameters.push_back(decay_parameter());
  return definition;
}

void notify_of_ignored_counts(std::span<const Recipe> recipes, const Interpretation& interpretation,
                              const Context& context) {
  if (interpretation.is_explicit() || interpretation.scale.min == interpretation.scale.max) return;
  std::vector<std::string> names;
  for (const Recipe& recipe : recipes) {
    const std::string& name = recipe.definition().name;
    if (!recipe.uses_counts() && !recipe.definition().needs_order &&
        std::ranges::count(names, name) == 0)
      names.push_back(name);
  }
  if (names.empty()) return;
  context.notify(
      fmt::format("the counts are ignored by {}: each pair weighs the same. They matter to "
                  "models such as item-knn and ⟦model=ials:confidence=1⟧",
                  join(names, ", ")));
}

Recipe::Recipe(const ModelDefinition& definition, std::string_view spec)
    : definition_(&definition), settings_(spec, definition.parameters) {}

bool Recipe::predicts_ratings(const Interpretation& interpretation) const {
  return interpretation.is_explicit() && definition_->task != Task::lists &&
         (definition_->predicts_ratings == nullptr || definition_->predicts_ratings(settings_));
}

bool Recipe::uses_counts() const {
  return definition_->uses_counts != nullptr && definition_->uses_counts(settings_);
}

bool Recipe::can_run(const Context& context) const {
  return definition_->scales_out || !is_distributed(context);
}

bool Recipe::suits(const Interpretation& interpretation) const {
  return interpretation.is_explicit() || definition_->task != Task::ratings;
}

void Recipe::resolve(const TrainingData& data) {
  require_no_doubts(data.all());
  if (!suits(data.interpretation())) {
    fail(ErrorCode::bad_data,
         "{} predicts ratings, and this feedback is implicit. Choose a model that ranks, or give "
         "⟦feedback=explicit⟧ if the values are ratings.",
         definition_->name);
  }
  const bool learns_ratings = predicts_ratings(data.interpretation());
  if ((learns_ratings ? data.rated_counts() : data.all_counts()).shape.entries == 0) {
    fail(ErrorCode::bad_data, "{} has no ratings to learn from", definition_->name);
  }
  if (definition_->needs_order && !has_order(data.all(), data.context()))
    fail(ErrorCode::bad_data, "{} needs the order of each user's events, and {}", definition_->name,
         no_order_advice);
  if (definition_->decays && is_decaying(settings_) && !data.has_times()) {
    fail(ErrorCode::bad_data, "{}: half_life needs the times of the events, and {}",
         definition_->name,
         data.all().times().empty() ? "this data has none" : "they are all equal");
  }
  resolve_caps(settings_, data);
  if (definition_->resolve != nullptr) definition_->resolve(settings_, data);
  if (definition_->task == Task::ratings && settings_.is_auto("min_support")) {
    settings_.resolve("min_support", default_min_support(data));
  }
}

double Recipe::memory(const TrainingData& data) const {
  return shared_memory(data) + own_memory(data);
}

double Recipe::own_memory(const TrainingData& data) const {
  const bool stops_early = settings_.has("patience") && settings_.integer("patience") > 0;
  return (stops_early ? validation_memory(data) : 0) +
         (definition_->memory != nullptr ? definition_->memory(settings_, data) : 0);
}

double Recipe::query_memory(const TrainingData& data) const {
  Sizes sizes(data);
  sizes.entries = data.all().size();
  return query_memory(
      sizes, {data.uses().ratings && predicts_ratings(data.interpretation()), data.uses().lists});
}

double Recipe::query_memory(const Sizes& sizes, Uses uses) const {
  const auto own = definition_->query_memory;
  return 16 * sizes.items * sizes.threads + (own != nullptr ? own(settings_, sizes, uses) : 0);
}

Arrays Recipe::train(const TrainingData& data, const Context& context) const {
  Arrays arrays = definition_->train(settings_, data, context);
  if (const auto name = arrays.find_non_finite()) {
    fail(ErrorCode::numerical,
         "{} diverged: its '{}' is not finite. Try more regularisation or a smaller step.",
         settings_.spec(), *name);
  }
  if (definition_->decays && is_decaying(settings_)) arrays.put_number("end", data.end_time());
  // A model that builds on a baseline falls back on that one.
  if (predicts_ratings(data.interpretation()) && !arrays.contains("baseline")) {
    Baseline::store(data.biases(), arrays);
  }
  return arrays;
}

std::unique_ptr<Scorer> Recipe::open(const Arrays& arrays, const Catalogue& catalogue,
                                     const DeclareTable& declare) const {
  const StoredModel model{settings_, definition_->explains, arrays, catalogue, declare};
  if (predicts_ratings(catalogue.interpretation)) model.baseline();  // Its fallback is a table too.
  return definition_->open(model);
}

std::vector<float> Recipe::predict(const Scorer& scorer, const Catalogue& catalogue,
                                   const Query& query, std::span<const Index> items) const {
  const auto is_scorable = [&](Index item) {
    return item < catalogue.items &&
           (catalogue.ratings[item] > 0 || definition_->scores_unrated_items);
  };
  std::vector<Index> scorable;
  scorable.reserve(items.size());
  std::ranges::copy_if(items, std::back_inserter(scorable), is_scorable);
  std::vector<float> ratings(items.size());
  if (!scorable.empty()) scorer.predict(query, scorable, std::span(ratings).first(scorable.size()));
  // From the back, since a rating only moves to a later place.
  for (std::size_t i = items.size(), next = scorable.size(); i-- > 0;) {
    ratings[i] =
        is_scorable(items[i]) ? catalogue.interpretation.scale.clip(ratings[--next]) : no_estimate;
  }
  return ratings;
}

bool Recipe::can_rank(const Query& query) const {
  return !(definition_->task == Task::ratings ? query.rated : query.positive).empty();
}

Recipe::Evidence Recipe::evidence(const Catalogue& catalogue) const {
  if (definition_->task == Task::ratings) {
    return {catalogue.ratings, static_cast<Index>(settings_.integer("min_support"))};
  }
  return {catalogue.support, catalogue.has_unrated && !definition_->scores_unrated_items ? 1U : 0U};
}

}  // namespace sparserec
