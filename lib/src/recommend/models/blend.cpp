// blend: a weighted sum of other models. The parts are fitted once without a validation part, to
// learn the weights there, and those that earn a weight are fitted again on all the data.
//
//   rating  the baseline, plus Σ_k v_k × part k's difference from it, with v ≥ 0 by least squares
//   score   Σ_k w_k × part k's score, normalised for the query, with w chosen for NDCG
//   cost    twice that of the parts; a list also takes O(parts × items)

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/fail.hpp"
#include "base/loops.hpp"
#include "base/random.hpp"
#include "base/strings.hpp"
#include "data/item_features.hpp"
#include "kernels/vector.hpp"
#include "linalg/csr.hpp"
#include "linalg/top_k.hpp"
#include "metrics/metric.hpp"
#include "recommend/models/table.hpp"
#include "recommend/outliers.hpp"
#include "recommend/scorers/blend.hpp"
#include "recommend/sizes.hpp"
#include "recommend/training/epochs.hpp"

namespace sparserec::models::blend {
namespace {

constexpr std::size_t most_users = 3000;
constexpr std::size_t candidates_from_part = 60;
constexpr std::size_t rounds = 20;
constexpr Metric objective{Metric::Kind::ndcg, 20};

/// A column for each held-out rating: each part's estimate less the baseline, and last the
/// rating's.
std::vector<std::vector<float>> part_residuals(std::span<const BlendPart> parts,
                                               const Catalogue& trained, const Biases& biases,
                                               SparseView held_out, const Context& context) {
  std::vector<std::vector<float>> rows(parts.size(), std::vector<float>(held_out.entries()));
  const auto predict_block = [&](Block block) {
    QueryStorage storage;
    for (Index user = block.begin; user < block.end; ++user) {
      const Query query = storage.make(user, trained.seen.row(user), trained.interpretation);
      const std::span<const Index> items = held_out.row(user).indices;
      for (std::size_t k = 0; k < parts.size() && !query.rated.empty(); ++k) {
        if (!parts[k].recipe().predicts_ratings(trained.interpretation)) continue;
        const std::vector<float> estimates =
            parts[k].recipe().predict(parts[k].scorer(), trained, query, items);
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

/// One user's validation: the items near the top of some part's list.
struct ValidationList {
  Matrix scores;  ///< parts × candidates
  std::vector<bool> is_relevant;
  std::size_t relevant = 0;  ///< Candidates or not.
};

std::vector<Index> best_unseen(const BlendPart::Scores& own, SparseRow seen) {
  std::vector<float> scores = own.values;
  std::ranges::replace_if(scores, [](float score) { return std::isnan(score); }, -INFINITY);
  for (const Index item : seen.indices) scores[item] = -INFINITY;
  Selector selector({candidates_from_part, TopK::any_score});
  const SparseRow best = selector.select(scores);
  return {best.indices.begin(), best.indices.end()};
}

ValidationList validation_list(std::span<const BlendPart::Scores* const> part_scores,
                               SparseRow seen, SparseRow relevant) {
  std::vector<Index> items;
  for (const BlendPart::Scores* own : part_scores) {
    std::ranges::copy(best_unseen(*own, seen), std::back_inserter(items));
  }
  std::ranges::sort(items);
  items.erase(std::unique(items.begin(), items.end()), items.end());

  ValidationList list{.scores = {part_scores.size(), items.size()}, .relevant = relevant.size()};
  for (std::size_t i = 0; i < items.size(); ++i) {
    list.is_relevant.push_back(find_entry(relevant, items[i]).has_value());
    for (std::size_t k = 0; k < part_scores.size(); ++k)
      list.scores(k, i) = part_scores[k]->of(items[i]);
  }
  return list;
}

std::vector<ValidationList> validation_lists(std::span<const BlendPart> parts,
                                             const Catalogue& trained, SparseView relevant,
                                             const Context& context) {
  std::vector<Index> users = indices_where(relevant.rows, [&](Index user) {
    return relevant.row_size(user) > 0 && trained.seen.row_size(user) > 0;
  });
  Random(context.seed, "validation users").shuffle(std::span(users));
  users.resize(std::min(users.size(), most_users));

  std::vector<ValidationList> lists(users.size());
  const auto score_block = [&](Block block) {
    std::vector<QueryStorage> storage(block.size());
    std::vector<Query> queries(block.size());
    for (std::size_t q = 0; q < block.size(); ++q) {
      const Index user = users[block.begin + q];
      queries[q] = storage[q].make(user, trained.seen.row(user), trained.interpretation);
    }
    const auto part_scores =
        mapped(parts, [&](const BlendPart& one) { return one.scores(queries); });
    std::vector<const BlendPart::Scores*> of_query(parts.size());
    for (std::size_t q = 0; q < block.size(); ++q) {
      for (std::size_t k = 0; k < parts.size(); ++k) of_query[k] = &part_scores[k][q];
      lists[block.begin + q] =
          validation_list(of_query, queries[q].seen, relevant.row(*queries[q].user));
    }
  };
  parallel_for(context, users.size(), blend_batch, score_block, "weighing parts");
  return lists;
}

/// Ties count against a relevant item.
double accuracy(const ValidationList& list, std::span<const double> votes) {
  Matrix sum(1, list.scores.columns());
  for (std::size_t k = 0; k < votes.size(); ++k) {
    kernels::add_scaled(votes[k], list.scores.row(k), sum.row(0));
  }
  const std::span<const float> scores = sum.row(0).first(sum.columns());
  std::vector<std::size_t> hits;
  for (std::size_t i = 0; i < scores.size(); ++i) {
    if (!list.is_relevant[i]) continue;
    const std::size_t place =
        std::ranges::count_if(scores, [&](float s) { return s >= scores[i]; }) - 1;
    if (place < objective.cutoff) hits.push_back(place);
  }
  std::ranges::sort(hits);
  return list_accuracy(objective, hits, list.relevant);
}

double total_accuracy(std::span<const ValidationList> lists, std::span<const double> votes,
                      const Context& context) {
  return parallel_sum<double>(context, lists.size(), 512, [&](Block block) {
    double sum = 0;
    for (std::size_t c = block.begin; c < block.end; ++c) sum += accuracy(lists[c], votes);
    return sum;
  });
}

/// Least squares with no negative weight, and a slight pull towards equal ones. A part that does
/// not predict ratings gets 0.
std::vector<double> rating_weights(std::span<const BlendPart> parts, const Catalogue& trained,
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
      n, [&](std::size_t k) { return parts[k].recipe().predicts_ratings(trained.interpretation); });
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

/// Ensemble selection (Caruana et al. 2004): each round gives one more vote to the part that then
/// makes NDCG highest, and the best round stands. So the result is at least as good on the held-out
/// items as any one part. The weights add up to 1.
std::vector<double> list_weights(std::span<const BlendPart> parts, const Catalogue& trained,
                                 SparseView held_out, const Context& context) {
  const SparseMatrix relevant = filter_entries(held_out, context, [&](Offset at) {
    return trained.interpretation.is_liked(held_out.values[at]);
  });
  const std::vector<ValidationList> lists = validation_lists(parts, trained, relevant, context);
  std::vector<double> best(parts.size(), 1.0 / parts.size());
  double highest = total_accuracy(lists, best, context);
  std::vector<double> votes(parts.size());
  std::vector<double> results(parts.size());
  for (std::size_t round = 1; round <= rounds; ++round) {
    for (std::size_t k = 0; k < parts.size(); ++k) {
      votes[k] += 1;
      results[k] = total_accuracy(lists, votes, context);
      votes[k] -= 1;
    }
    const auto winner = std::ranges::max_element(results);
    votes[winner - results.begin()] += 1;
    if (*winner <= highest) continue;
    highest = *winner;
    std::ranges::transform(votes, best.begin(), [&](double count) { return count / round; });
  }
  return best;
}

std::vector<Recipe> recipes_of(const Settings& settings) {
  constexpr std::size_t most_parts = 32;
  const std::vector<std::string_view> specs = settings.list("parts");
  if (specs.size() > most_parts || std::ranges::count(specs, "") > 0) {
    fail(ErrorCode::invalid_argument,
         "blend: parts takes 1 to {} models, as in parts=[svd:rank=40;item-knn]; got '{}'",
         most_parts, settings.text("parts"));
  }
  return mapped(specs, find_recipe);
}

std::string folder_of(const Recipe& recipe, std::size_t k) {
  return fmt::format("{}-{}", k + 1, recipe.definition().name);
}

bool is_used(const Recipe& recipe, BlendWeights weights) {
  return weights.rating > 0 || weights.list > 0 || recipe.definition().scores_unrated_items;
}

/// Without enough data for a validation part, the parts count alike.
std::vector<BlendWeights> equal_weights(std::span<const Recipe> recipes, const TrainingData& data) {
  const auto predicts = [&](const Recipe& r) { return r.predicts_ratings(data.interpretation()); };
  const double predictors = std::ranges::count_if(recipes, predicts);
  return mapped(recipes, [&](const Recipe& recipe) {
    return BlendWeights{predicts(recipe) ? 1 / predictors : 0, 1.0 / recipes.size()};
  });
}

std::vector<BlendWeights> learn_weights(std::span<const Recipe> recipes, const Fold& fold,
                                        Uses uses, const Context& context) {
  const TrainingData data(fold.train, uses, context);
  Arrays common;
  store_catalogue(data, common, context);
  const Catalogue catalogue = open_catalogue(common, data.users(), data.items());
  std::vector<Arrays> fitted;
  std::vector<BlendPart> parts;
  for (const Recipe& recipe : recipes) {
    fitted.push_back(recipe.train(data, context));
    parts.emplace_back(recipe, fitted.back(), catalogue);
  }

  std::vector<BlendWeights> weights(parts.size());
  if (uses.ratings && data.interpretation().is_explicit()) {
    const std::vector<double> learnt =
        rating_weights(parts, catalogue, data.biases(), fold.test.rated(context).matrix(), context);
    for (std::size_t k = 0; k < parts.size(); ++k) weights[k].rating = learnt[k];
  }
  if (uses.lists) {
    const std::vector<double> learnt = list_weights(parts, catalogue, fold.test.matrix(), context);
    for (std::size_t k = 0; k < parts.size(); ++k) weights[k].list = learnt[k];
  }
  return weights;
}

Arrays train(const Settings& settings, const TrainingData& data, const Context& context) {
  const std::vector<Recipe> recipes = recipes_of(settings);
  for (const Recipe& recipe : recipes) report_caps(recipe.settings(), data, context);
  const std::optional<Fold> fold = cut_validation(data.all(), settings.real("validation"), context);
  const std::vector<BlendWeights> weights =
      fold ? learn_weights(recipes, *fold, data.uses(), context) : equal_weights(recipes, data);
  Arrays arrays;
  for (std::size_t k = 0; k < recipes.size(); ++k) {
    const std::string folder = folder_of(recipes[k], k);
    arrays.put_number(folder + ".rating_weight", weights[k].rating);
    arrays.put_number(folder + ".list_weight", weights[k].list);
    if (is_used(recipes[k], weights[k])) arrays.put_folder(folder, recipes[k].train(data, context));
  }
  return arrays;
}

std::unique_ptr<Scorer> open(const StoredModel& model) {
  const std::vector<Recipe> recipes = recipes_of(model.settings);
  std::vector<WeightedPart> parts;
  for (std::size_t k = 0; k < recipes.size(); ++k) {
    const std::string folder = folder_of(recipes[k], k);
    const BlendWeights weights{model.arrays.number(folder + ".rating_weight"),
                               model.arrays.number(folder + ".list_weight")};
    if (!is_used(recipes[k], weights)) continue;
    const StoredModel part = model.folder(folder);
    parts.push_back({{recipes[k], part.arrays, part.catalogue, part.declare}, weights});
  }
  const bool has_baseline = model.arrays.contains("baseline");
  return blend_scorer(std::move(parts), has_baseline ? model.baseline() : Baseline(),
                      model.catalogue);
}

void resolve(Settings& settings, const TrainingData& data) {
  settings.resolve("parts", fmt::format("[{};item-knn;pure-svd{}]",
                                        data.interpretation().is_explicit() ? "als" : "rp3beta",
                                        has_features(data.all()) ? ";content" : ""));
  std::vector<std::string> specs;
  for (Recipe& recipe : recipes_of(settings)) {
    recipe.resolve(data);
    specs.push_back(recipe.settings().spec());
  }
  settings.set("parts", fmt::format("[{}]", join(specs, ";")));
}

bool has_predictor(const Settings& settings) {
  return settings.is_auto("parts") ||
         std::ranges::any_of(recipes_of(settings), [](const Recipe& recipe) {
           return recipe.predicts_ratings({.feedback = Feedback::explicit_ratings});
         });
}

double query_memory(const Settings& settings, const Sizes& n, Uses uses) {
  const double scores = uses.lists ? n.threads * dense_bytes(n.items, blend_batch) : 0;
  double bytes = 0;
  for (const Recipe& recipe : recipes_of(settings)) bytes += scores + recipe.query_memory(n, uses);
  return bytes;
}

double memory(const Settings& settings, const TrainingData& data) {
  // The parts' arrays stay while the next is fitted.
  double bytes = validation_memory(data);
  for (const Recipe& recipe : recipes_of(settings)) bytes += recipe.own_memory(data);
  return bytes + query_memory(settings, Sizes(data), data.uses());
}

}  // namespace

ModelDefinition definition() {
  return {.name = "blend",
          .summary = "Any other models combined, with weights learnt on a validation part",
          .task = Task::both,
          .scores_unrated_items = true,
          .parameters = {{.name = "parts",
                          .default_value = "auto",
                          .help = "the models to combine, such as [svd:rank=40;item-knn]"},
                         {.name = "validation",
                          .domain = positive_reals(0.5),
                          .default_value = "0.15",
                          .help = "share of the training data that the weights are learnt on"}},
          .predicts_ratings = has_predictor,
          .uses_counts =
              [](const Settings& settings) {
                return std::ranges::any_of(recipes_of(settings), &Recipe::uses_counts);
              },
          .resolve = resolve,
          .memory = memory,
          .query_memory = query_memory,
          .train = train,
          .open = open};
}

}  // namespace sparserec::models::blend
