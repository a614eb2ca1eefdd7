// blend: a weighted sum of other models. The parts are fitted once without a validation part, to
// learn the weights there, and those that earn a weight are fitted again on all the data.
//
//   rating  the baseline, plus Σ_k v_k × part k's difference from it, with v ≥ 0 by least squares
//   score   Σ_k w_k × part k's score, normalised for the query, with w ≥ 0 by the ranker
//   cost    that of the parts, once for each fold and once more

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/loops.hpp"
#include "data/item_features.hpp"
#include "linalg/csr.hpp"
#include "recommend/models/parts.hpp"
#include "recommend/outliers.hpp"
#include "recommend/scorers/ensemble.hpp"
#include "recommend/training/choices.hpp"
#include "recommend/training/validation.hpp"

namespace sparserec::models::blend {
namespace {

/// A column for each held-out rating: each part's estimate less the baseline, and last the
/// rating's.
std::vector<std::vector<float>> part_residuals(std::span<const FittedPart> parts,
                                               const Catalogue& trained, const Biases& biases,
                                               SparseView held_out, const Context& context) {
  std::vector<std::vector<float>> rows(parts.size(), std::vector<float>(held_out.entries()));
  const auto predict_block = [&](Block block) {
    QueryStorage storage;
    for (Index user = block.begin; user < block.end; ++user) {
      const Query query = trained.query(user, storage);
      const std::span<const Index> items = held_out.row(user).indices;
      for (std::size_t k = 0; k < parts.size() && !query.rated.empty(); ++k) {
        if (!parts[k].recipe.predicts_ratings(trained.interpretation)) continue;
        const std::vector<float> estimates =
            parts[k].recipe.predict(*parts[k].scorer, trained, query, items);
        for (std::size_t i = 0; i < items.size(); ++i) {
          if (std::isnan(estimates[i])) continue;
          rows[k][held_out.offsets[user] + i] = estimates[i] - biases.estimate(user, items[i]);
        }
      }
    }
  };
  parallel_for(context, held_out.rows, row_grain(held_out, 512), predict_block, "weighing parts");
  rows.push_back(residuals(held_out, biases, context));
  return rows;
}

/// Least squares with no negative weight, and a slight pull towards equal ones. A part that does
/// not predict ratings gets 0.
std::vector<double> rating_weights(std::span<const FittedPart> parts, const Catalogue& trained,
                                   const Biases& biases, SparseView held_out,
                                   const Context& context) {
  const std::vector<std::vector<float>> rows =
      part_residuals(parts, trained, biases, held_out, context);
  const std::size_t n = parts.size();
  BasicMatrix<double> products(n + 1, n + 1);
  for (std::size_t a = 0; a <= n; ++a) {
    for (std::size_t b = 0; b <= a; ++b) {
      products(a, b) = products(b, a) =
          std::inner_product(rows[a].begin(), rows[a].end(), rows[b].begin(), 0.0);
    }
  }
  const std::vector<std::size_t> predictors = indices_where(
      n, [&](std::size_t k) { return parts[k].recipe.predicts_ratings(trained.interpretation); });
  // A prior of deviation ½ about equal weights, against errors as large as the baseline's.
  const double penalty = std::max(4 * products(n, n) / held_out.entries(), 1e-30);
  std::vector<double> weights(n);
  for (int sweep = 0; sweep < 1000; ++sweep) {
    for (const std::size_t k : predictors) {
      double slope = products(k, n) + penalty * (1.0 / predictors.size() - weights[k]);
      for (const std::size_t other : predictors) slope -= products(k, other) * weights[other];
      weights[k] = std::max(weights[k] + slope / (products(k, k) + penalty), 0.0);
    }
  }
  return weights;
}

struct Weights {
  std::vector<double> ratings;  ///< v
  std::vector<double> lists;    ///< w
};

/// Only the first curve counts, which is the score itself. The weights add up to 1.
std::vector<double> list_weights(std::span<const UserChoice> choices, std::size_t parts,
                                 const Context& context) {
  std::vector<Prior> priors(parts * curve_count);
  for (std::size_t k = 0; k < parts; ++k) priors[k * curve_count] = {4.0 / parts, 4, true};
  const Matrix learnt = learn_ranker(choices, priors, false, context);
  std::vector<double> weights =
      mapped(consecutive(parts), [&](Index k) -> double { return learnt(k * curve_count, 0); });
  const double sum = std::reduce(weights.begin(), weights.end());
  for (double& weight : weights) weight = sum > 0 ? weight / sum : 1.0 / parts;
  return weights;
}

/// Without enough data for a validation part, the parts count alike.
Weights learn_weights(std::span<const Recipe> recipes, const Settings& settings,
                      const TrainingData& data, const Context& context) {
  const auto predicts = [&](const Recipe& r) { return r.predicts_ratings(data.interpretation()); };
  const double predictors = std::ranges::count_if(recipes, predicts);
  const Uses uses = data.uses();
  Weights weights{mapped(recipes,
                         [&](const Recipe& recipe) {
                           return uses.ratings && predicts(recipe) ? 1 / predictors : 0;
                         }),
                  std::vector<double>(recipes.size())};
  const ValidationFolds folds(settings, data, 0, context);
  std::vector<UserChoice> choices;
  for (std::size_t f = 0; f < folds.size(); ++f) {
    std::optional<Fold> fold = folds.fold(f);
    if (!fold) continue;
    const TrialFit trial(recipes, std::move(*fold), uses, folds.context());
    const Ratings rated = trial.fold.test.rated(context);
    if (uses.ratings && predictors > 0 && rated.size() > 0)
      weights.ratings = rating_weights(trial.parts, trial.catalogue, trial.data.biases(),
                                       rated.matrix(), context);
    if (uses.lists)
      std::ranges::move(
          gather_choices(trial, {.most = settings.integer("users") / folds.size()}, context),
          std::back_inserter(choices));
  }
  if (uses.lists) weights.lists = list_weights(choices, recipes.size(), context);
  return weights;
}

bool is_used(const Recipe& recipe, double rating_weight, double list_weight) {
  return rating_weight > 0 || list_weight > 0 || recipe.definition().scores_unrated_items;
}

Arrays train(const Settings& settings, const TrainingData& data, const Context& context) {
  const std::vector<Recipe> recipes = part_recipes(settings);
  for (const Recipe& recipe : recipes) report_caps(recipe.settings(), data, context);
  const Weights weights = learn_weights(recipes, settings, data, context);
  Arrays arrays;
  for (std::size_t k = 0; k < recipes.size(); ++k) {
    const std::string folder = part_folder(recipes[k], k);
    arrays.put_number(folder + ".rating_weight", weights.ratings[k]);
    arrays.put_number(folder + ".list_weight", weights.lists[k]);
    if (is_used(recipes[k], weights.ratings[k], weights.lists[k]))
      arrays.put_folder(folder, recipes[k].train(data, context));
  }
  return arrays;
}

std::unique_ptr<Scorer> open(const StoredModel& model) {
  const std::vector<Recipe> recipes = part_recipes(model.settings);
  std::vector<WeightedPart> parts;
  for (std::size_t k = 0; k < recipes.size(); ++k) {
    const std::string folder = part_folder(recipes[k], k);
    const double rating_weight = model.arrays.number(folder + ".rating_weight");
    const double list_weight = model.arrays.number(folder + ".list_weight");
    if (!is_used(recipes[k], rating_weight, list_weight)) continue;
    std::vector<float> table(curve_count * trait_count);
    table[0] = static_cast<float>(list_weight);
    parts.push_back({open_part(model, recipes[k], k), rating_weight, {table, table}});
  }
  const bool has_baseline = model.arrays.contains("baseline");
  return ensemble_scorer(std::move(parts), std::nullopt,
                         has_baseline ? model.baseline() : Baseline(), model.catalogue);
}

void resolve(Settings& settings, const TrainingData& data) {
  const bool is_explicit = data.interpretation().is_explicit();
  std::vector<std::string> usual{is_explicit ? "als" : "rp3beta", "item-knn", "pure-svd"};
  if (has_features(data.all())) usual.emplace_back("content");
  // Few of the users who rate in a window have rated before it.
  resolve_validation(settings, data, !is_explicit || !data.uses().ratings);
  resolve_parts(settings, data, usual);
  settings.resolve("users", 3000);
}

bool has_predictor(const Settings& settings) {
  return settings.is_auto("parts") ||
         std::ranges::any_of(part_recipes(settings), [](const Recipe& recipe) {
           return recipe.predicts_ratings({.feedback = Feedback::explicit_ratings});
         });
}

}  // namespace

ModelDefinition definition() {
  return {.name = "blend",
          .summary = "Any other models combined, with weights learnt on a validation part",
          .task = Task::both,
          .explains = Explains::in_words,
          .scores_unrated_items = true,
          .parameters = with_validation_parameters({parts_parameter()}),
          .predicts_ratings = has_predictor,
          .uses_counts =
              [](const Settings& settings) {
                return std::ranges::any_of(part_recipes(settings), &Recipe::uses_counts);
              },
          .resolve = resolve,
          .memory = [](const Settings& settings,
                       const TrainingData& data) { return parts_memory(settings, data, false); },
          .query_memory = parts_query_memory,
          .train = train,
          .open = open};
}

}  // namespace sparserec::models::blend
