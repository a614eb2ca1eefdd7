#include "sparserec/model.hpp"

#include <algorithm>
#include <utility>

#include "api/subject.hpp"
#include "base/fail.hpp"
#include "base/memory.hpp"
#include "base/parallel.hpp"
#include "io/container.hpp"
#include "recommend/models/table.hpp"

namespace sparserec {
namespace {

constexpr std::string_view file_kind = "model";

Arrays without_users(const FittedModel& model) {
  if (model.scorer().needs_histories()) {
    fail(ErrorCode::unsupported,
         "{} answers from its users' histories, and cannot be saved without them. Keep them, or "
         "choose another model",
         model.recipe().definition().name);
  }
  Arrays kept;
  for (const auto& [name, array] : model.arrays().all()) {
    if (!name.substr(name.rfind('/') + 1).starts_with("user.")) kept.put(name, array);
  }
  return kept;
}

/// FittedModel::predict or FittedModel::score.
using Estimator = std::vector<Prediction> (FittedModel::*)(const Query&,
                                                           std::span<const Index>) const;

std::vector<Prediction> estimate(const FittedModel& model, Estimator estimator,
                                 const Subject& subject, std::size_t count,
                                 FunctionRef<std::string_view(std::size_t)> item) {
  std::vector<Index> items(count);
  for (std::size_t i = 0; i < count; ++i) {
    items[i] = model.items().find(item(i)).value_or(unknown_item);
  }
  std::vector<Prediction> predictions;
  predictions.reserve(count);
  for (const auto& [score, fallback] : (model.*estimator)(subject.query(), items)) {
    predictions.push_back({score, fallback});
  }
  return predictions;
}

/// Asks once for each user, wherever their pairs stand.
std::vector<Prediction> estimate_pairs(const FittedModel& model, Estimator estimator,
                                       std::span<const Pair> pairs, const Context& context) {
  std::vector<std::pair<std::optional<Index>, std::size_t>> order(pairs.size());
  parallel_for(context, pairs.size(), 4096, [&](Block block) {
    for (std::size_t i = block.begin; i < block.end; ++i) {
      order[i] = {model.users().find(pairs[i].user), i};
    }
  });
  std::ranges::sort(order);
  std::vector<std::size_t> starts;
  for (std::size_t i = 0; i < order.size(); ++i) {
    if (i == 0 || order[i].first != order[i - 1].first) starts.push_back(i);
  }
  starts.push_back(order.size());

  std::vector<Prediction> predictions(pairs.size());
  const auto estimate_users = [&](Block users) {
    for (std::size_t u = users.begin; u < users.end; ++u) {
      const auto own = std::span(order).subspan(starts[u], starts[u + 1] - starts[u]);
      const auto item = [&](std::size_t i) -> std::string_view {
        return pairs[own[i].second].item;
      };
      const auto answers = estimate(model, estimator, {model, own[0].first}, own.size(), item);
      for (std::size_t i = 0; i < own.size(); ++i) predictions[own[i].second] = answers[i];
    }
  };
  parallel_for(context, starts.size() - 1, 16, estimate_users, "predicting");
  return predictions;
}

Index require_id(const Ids& ids, std::string_view id, std::string_view role) {
  const std::optional<Index> index = ids.find(id);
  if (!index) fail(ErrorCode::bad_data, "the model has no {} '{}'", role, id);
  return *index;
}

[[noreturn]] void fail_without_notion(const FittedModel& model, std::string_view rows) {
  fail(ErrorCode::unsupported,
       "{} has no notion of similar {}. Use a model with factors, or compare the ratings "
       "themselves with ⟦similarity⟧",
       model.recipe().definition().name, rows);
}

}  // namespace

Model fit(std::string_view spec, const Ratings& ratings, const Context& context) {
  Recipe recipe = find_recipe(spec);
  return Model(FittedModel::fit(std::move(recipe), TrainingData(ratings, {}, context), context));
}

bool scores_unrated_items(std::string_view spec) {
  return find_recipe(spec).definition().scores_unrated_items;
}

std::string default_model(const Ratings& ratings, const Context& context) {
  return default_model_name(TrainingData(ratings, {}, context));
}

bool is_model_file(const std::filesystem::path& path) {
  return path.extension() == ".srec" || is_container(path);
}

Model::Model(FittedModel fitted)
    : fitted_(std::make_shared<const FittedModel>(std::move(fitted))) {}

Model Model::load(const std::filesystem::path& path, const Context& context) {
  Arrays arrays = load_container(path, file_kind, context);
  try {
    return Model(FittedModel(std::move(arrays)));
  } catch (const Error& error) {
    // A bad SPEC in a file is no fault of the call.
    fail(ErrorCode::bad_data, "{} holds no model that this release can open: {}", path.string(),
         error.message().marked());
  }
}

void Model::save(const std::filesystem::path& path, const SaveOptions& options,
                 const Context& context) const {
  save_container(path, file_kind, options.histories ? fitted_->arrays() : without_users(*fitted_),
                 context);
}

std::string Model::spec() const { return fitted_->recipe().settings().spec(); }
const Ids& Model::users() const { return fitted_->users(); }
const Ids& Model::items() const { return fitted_->items(); }
const Texts& Model::titles() const { return fitted_->titles(); }
const Interpretation& Model::interpretation() const { return fitted_->catalogue().interpretation; }
SparseView Model::histories() const { return fitted_->catalogue().seen; }
bool Model::predicts_ratings() const { return fitted_->predicts_ratings(); }

std::string Model::title(std::string_view item) const {
  const std::optional<Index> index = items().find(item);
  return index ? std::string(fitted_->title(*index)) : "";
}

Prediction Model::predict(std::string_view user, std::string_view item,
                          std::optional<Time> time) const {
  const Subject subject(*fitted_, user);
  const Index asked = items().find(item).value_or(unknown_item);
  Query query = subject.query();
  if (time) query.timestamps = {{&asked, 1}, {&*time, 1}};
  const auto [rating, fallback] = fitted_->predict(query, {&asked, 1})[0];
  return {rating, fallback};
}

std::vector<Prediction> Model::predict(const History& history,
                                       std::span<const std::string> items) const {
  return estimate(*fitted_, &FittedModel::predict, {*fitted_, history}, items.size(),
                  [&](std::size_t i) -> std::string_view { return items[i]; });
}

std::vector<Prediction> Model::predict(std::span<const Pair> pairs, const Context& context) const {
  require_ratings(fitted_->recipe(), interpretation());
  return estimate_pairs(*fitted_, &FittedModel::predict, pairs, context);
}

Prediction Model::score(std::string_view user, std::string_view item) const {
  return estimate(*fitted_, &FittedModel::score, {*fitted_, user}, 1,
                  [&](std::size_t) { return item; })[0];
}

std::vector<Prediction> Model::score(const History& history,
                                     std::span<const std::string> items) const {
  return estimate(*fitted_, &FittedModel::score, {*fitted_, history}, items.size(),
                  [&](std::size_t i) -> std::string_view { return items[i]; });
}

std::vector<Prediction> Model::score(std::span<const Pair> pairs, const Context& context) const {
  return estimate_pairs(*fitted_, &FittedModel::score, pairs, context);
}

std::vector<Similar> Model::similar_items(std::string_view item, std::size_t count) const {
  const Index self = require_id(items(), item, "item");
  const Catalogue& catalogue = fitted_->catalogue();
  Shortlist best(count, {.excluded = {&self, 1}}, fitted_->recipe().evidence(catalogue), {},
                 catalogue.popularity);
  if (!fitted_->scorer().similar_items(self, best)) fail_without_notion(*fitted_, "items");
  std::vector<Similar> similar;
  for (const Ranked& other : std::move(best).take()) {
    similar.push_back(
        {std::string(items()[other.item]), other.score, std::string(fitted_->title(other.item))});
  }
  return similar;
}

std::vector<Similar> Model::similar_users(std::string_view user, std::size_t count) const {
  const Index self = require_id(users(), user, "user");
  const Subject subject(*fitted_, self);
  Shortlist best(count, {.excluded = {&self, 1}});
  if (subject.query().seen.empty()) return {};
  if (!fitted_->scorer().similar_users(subject.query(), best)) {
    fail_without_notion(*fitted_, "users");
  }
  std::vector<Similar> similar;
  for (const Ranked& other : std::move(best).take()) {
    similar.push_back({std::string(users()[other.item]), other.score});
  }
  return similar;
}

}  // namespace sparserec
