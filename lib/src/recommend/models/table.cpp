#include "recommend/models/table.hpp"

#include "base/fail.hpp"
#include "base/loops.hpp"
#include "base/strings.hpp"
#include "data/events.hpp"
#include "data/item_features.hpp"

namespace sparserec {

// Each models::NAME::definition() is in the file of its model. The table is explicit because a
// static link drops objects that only register themselves.
// clang-format off
#define SPARSEREC_MODELS(MODEL) \
  MODEL(automatic) \
  MODEL(baseline) \
  MODEL(popular) \
  MODEL(trending) \
  MODEL(repeat) \
  MODEL(sequence) \
  MODEL(sequence_net) \
  MODEL(item_knn) \
  MODEL(user_knn) \
  MODEL(classic_knn) \
  MODEL(classic_svd) \
  MODEL(slope_one) \
  MODEL(co_clustering) \
  MODEL(autorec) \
  MODEL(svd) \
  MODEL(soft_impute) \
  MODEL(funk_svd) \
  MODEL(pmf) \
  MODEL(svd_plus_plus) \
  MODEL(nmf) \
  MODEL(bayes) \
  MODEL(pure_svd) \
  MODEL(graph_svd) \
  MODEL(bpr) \
  MODEL(als) \
  MODEL(ials) \
  MODEL(ease) \
  MODEL(sparse_ease) \
  MODEL(rp3beta) \
  MODEL(content) \
  MODEL(hybrid_svd) \
  MODEL(rules) \
  MODEL(bayes_net) \
  MODEL(blend)
// clang-format on

#define SPARSEREC_DECLARE(name) \
  namespace models::name {      \
  ModelDefinition definition(); \
  }
SPARSEREC_MODELS(SPARSEREC_DECLARE)

namespace {

ModelDescription describe(const ModelDefinition& model) {
  return {model.name,     model.summary,    model.task,       model.parameters,
          model.explains, model.scales_out, model.needs_order};
}

}  // namespace

std::span<const ModelDefinition> all_models() {
#define SPARSEREC_DEFINE(name) with_common_parameters(models::name::definition()),
  static const std::vector<ModelDefinition> models{SPARSEREC_MODELS(SPARSEREC_DEFINE)};
  return models;
}

Recipe find_recipe(std::string_view spec) {
  const std::string name = spec_name(spec);
  for (const ModelDefinition& model : all_models()) {
    if (model.name == name) return {model, spec};
  }
  const std::vector<std::string> names = names_of(all_models());
  const std::string near = did_you_mean(name, names);
  fail(ErrorCode::invalid_argument, "unknown model '{}'.{}", name,
       near.empty() ? " The models are " + join(names, ", ") + "." : near);
}

std::vector<std::string> default_comparison(const TrainingData& data, const Questions& questions) {
  std::vector<std::string> names;
  if (data.uses().ratings) {
    names = {"baseline", "svd"};
    names.emplace_back(find_recipe("funk-svd").can_run(data.context()) ? "funk-svd" : "als");
  }
  names.emplace_back("item-knn");
  if (!data.uses().lists) return names;
  names.emplace_back("popular");
  if (questions.of_the_future && data.has_times()) names.emplace_back("trending");
  if (questions.of_the_future && questions.of_seen_items) names.emplace_back("repeat");
  if (data.uses().outlook.kind == Outlook::Kind::next_event &&
      has_order(data.all(), data.context()))
    names.emplace_back("sequence");
  names.insert(names.end(), {"pure-svd", "ials", "rp3beta"});
  // ease holds a weight for every two items: 256 MB at this limit.
  if (data.liked_counts().shape.items <= 8000) names.emplace_back("ease");
  if (questions.of_cold_items && has_features(data.all())) {
    names.emplace_back("content");
    if (SPARSEREC_CHOLMOD != 0) names.emplace_back("hybrid-svd");
  }
  names.emplace_back(default_model_name);
  return names;
}

std::vector<ModelDescription> describe_models() { return mapped(all_models(), describe); }

ModelDescription describe_model(std::string_view spec) {
  return describe(find_recipe(spec).definition());
}

}  // namespace sparserec
