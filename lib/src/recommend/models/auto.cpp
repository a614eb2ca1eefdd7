// auto: the parts that suit the data, with what is trending and what the user has had, combined as
// backtests within the training data suggest. scorers/ensemble.hpp has the score.
//
//   parts    rp3beta under a quick decay; ials, or in a large catalogue sparse-ease, under a slow
//            one; ease or graph-svd where time plays no part; content where items have features
//   weights  the ranker's, once for new items and once with repeats
//   cost     that of the parts, once for each fold and once more

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/loops.hpp"
#include "base/memory.hpp"
#include "base/strings.hpp"
#include "data/item_features.hpp"
#include "data/time.hpp"
#include "data/windows.hpp"
#include "kernels/products.hpp"
#include "linalg/top_k.hpp"
#include "recommend/models/parts.hpp"
#include "recommend/models/table.hpp"
#include "recommend/outliers.hpp"
#include "recommend/scorers/ensemble.hpp"
#include "recommend/self_check.hpp"
#include "recommend/sizes.hpp"
#include "recommend/training/choices.hpp"
#include "recommend/training/recency.hpp"
#include "recommend/training/validation.hpp"

namespace sparserec::models::automatic {
namespace {

bool has_repeats(const TrainingData& data) {
  const Interpretation& meaning = data.interpretation();
  return data.all().provenance().duplicates > 0 ||
         (!meaning.is_explicit() && meaning.scale.max > meaning.scale.min);
}

/// Roughly what the logs that we have tried agree on. Little data stays near it.
std::vector<Prior> priors_of(std::span<const Recipe> recipes, bool uses_times,
                             bool expects_repeats) {
  std::vector<Prior> priors;
  for (const Recipe& recipe : recipes) {
    const double share = (recipe.definition().scores_unrated_items ? 0.2 : 1.0) / recipes.size();
    priors.insert(priors.end(), {{}, {2 * share, 1, true}, {8 * share, 2, true}});
  }

  std::vector<Prior> own(own_signal_count, {0, expects_repeats ? 0.5 : 0});
  if (expects_repeats) {
    own[own_presence] = {0, 2};
    own[own_events].mean = 0.7;
    own[own_events_slow].mean = uses_times ? 0.3 : 0;
  }
  std::vector<Prior> item(item_signal_count, {0, 0.5});
  item[item_is_unrated] = {-3, 2};
  item[item_users].mean = uses_times ? 0 : 0.1;
  item[item_users_1].mean = item[item_users_quarter].mean = uses_times ? 0.25 : 0;
  item[item_age].mean = item[item_idle_time].mean = uses_times ? -0.1 : 0;

  priors.insert(priors.end(), own.begin(), own.end());
  priors.insert(priors.end(), item.begin(), item.end());
  return priors;
}

/// Each is features × traits. Choices without a repeat say nothing of lists that keep seen items.
ByTask<Matrix> learn_weights(std::span<const UserChoice> choices, std::span<const Prior> priors,
                             const Context& context) {
  const Matrix for_new = learn_ranker(choices, priors, false, context);
  const bool has_repeat =
      std::ranges::any_of(choices, [](const UserChoice& choice) { return choice.repeats > 0; });
  return {for_new, has_repeat ? learn_ranker(choices, priors, true, context) : for_new};
}

constexpr ByTask<const char*> task_folders{"new", "any"};

/// The values of a WeightTable.
std::vector<float> table_of(MatrixView weights) {
  std::vector<float> values(weights.rows * trait_count);
  for (std::size_t row = 0; row < weights.rows; ++row)
    std::copy_n(&weights(row, 0), trait_count, &values[row * trait_count]);
  return values;
}

Arrays store_weights(std::span<const Recipe> recipes, MatrixView weights,
                     const ItemSignals& signals, const TrainingData& data) {
  Arrays arrays;
  std::size_t next = 0;
  const auto take = [&](std::size_t features) {
    next += features;
    return weights.row_range(next - features, next);
  };
  for (std::size_t k = 0; k < recipes.size(); ++k)
    arrays.put(part_folder(recipes[k], k), table_of(take(curve_count)));
  arrays.put("own", table_of(take(own_signal_count)));

  // The items' signals are the same for everyone, so they are weighed now.
  Matrix products(data.items(), trait_count, data.context());
  kernels::multiply(signals.values, take(item_signal_count), products);
  std::vector<float> priors = table_of(products);
  std::vector<Index> order = descending_order(mapped(
      consecutive(data.items()), [&](Index item) { return WeightTable{priors}.bound(item); }));
  std::erase_if(order, [&](Index item) { return data.all_counts().by_item[item] == 0; });
  arrays.put("by_bound", std::move(order));
  arrays.put("item.priors", std::move(priors));
  return arrays;
}

ByTask<std::vector<float>> part_weights(const Arrays& arrays, const Recipe& recipe, std::size_t k) {
  ByTask<std::vector<float>> tables;
  std::ranges::transform(task_folders, tables.begin(), [&](const char* task) {
    const auto values =
        arrays.folder(task).vector<float>(part_folder(recipe, k), curve_count * trait_count);
    return std::vector(values.begin(), values.end());
  });
  return tables;
}

/// The first part always stays, for similar items.
bool is_used(const Arrays& arrays, const Recipe& recipe, std::size_t k) {
  const std::vector<float> none(curve_count * trait_count);
  return k == 0 || recipe.definition().scores_unrated_items ||
         part_weights(arrays, recipe, k) != ByTask<std::vector<float>>{none, none};
}

/// The model on this data. `part_arrays(k)` is asked only for the parts that earn a weight.
Arrays assemble(std::span<const Recipe> recipes, FunctionRef<Arrays(std::size_t)> part_arrays,
                const ItemSignals& signals, const ByTask<Matrix>& weights,
                const TrainingData& data) {
  Arrays arrays = signals.for_histories;
  for (std::size_t task = 0; task < weights.size(); ++task)
    arrays.put_folder(task_folders[task], store_weights(recipes, weights[task], signals, data));
  for (std::size_t k = 0; k < recipes.size(); ++k) {
    // For people to read: what the part adds to the score of its best item.
    arrays.put_number(part_folder(recipes[k], k) + ".list_weight",
                      strength({part_weights(arrays, recipes[k], k)[0]}));
    if (is_used(arrays, recipes[k], k))
      arrays.put_folder(part_folder(recipes[k], k), part_arrays(k));
  }
  if (arrays.number("days") > 0) {
    Context quiet = data.context();
    quiet.notice = nullptr;
    arrays.put_folder("trending", find_recipe("trending").train(data, quiet));
  }
  return arrays;
}

struct Lessons {
  ByTask<Matrix> weights;
  std::size_t choices = 0;
  double share = 1;  ///< Of the users, in the sample that they were learnt on.
  Arrays check;
};

Lessons validate(std::span<const Recipe> recipes, const Settings& settings,
                 const TrainingData& data, const Context& of_all) {
  const double days = settings.real("days");
  const std::vector<Prior> priors = priors_of(recipes, days > 0, has_repeats(data));
  const ValidationFolds folds(settings, data, days, of_all);
  const Context& context = folds.context();
  const bool has_unrated = data.all_counts().shape.items < data.items();
  std::vector<UserChoice> choices;
  Arrays check;
  for (std::size_t f = 0; f < folds.size(); ++f) {
    std::optional<Fold> fold = folds.fold(f);
    if (!fold) continue;
    const TrialFit trial(recipes, std::move(*fold), {.ratings = false}, context);
    const ItemSignals signals(trial.data, days, 1, context);
    const std::size_t earlier = choices.size();
    std::ranges::move(
        gather_choices(trial, {&signals, has_unrated, settings.integer("users") / folds.size()},
                       context),
        std::back_inserter(choices));
    if (f + 1 < folds.size()) continue;

    // The check is on users whose choices its weights have not seen: all of the last fold, or half
    // of the only one.
    const auto is_judged = [&](Index user) { return earlier > 0 || user % 2 == 0; };
    const auto judged =
        std::stable_partition(choices.begin() + earlier, choices.end(),
                              [&](const UserChoice& choice) { return !is_judged(choice.user); });
    const Matrix weights = learn_ranker({choices.begin(), judged}, priors, false, context);
    const Arrays model = assemble(
        recipes, [&](std::size_t k) { return trial.arrays[k]; }, signals, {weights, weights},
        trial.data);
    check = self_check(FittedModel::of(settings, model, trial.data), trial.relevant, is_judged,
                       context);
  }
  return {learn_weights(choices, priors, context), choices.size(), folds.share(), check};
}

std::string account_of(std::span<const Recipe> recipes, const Arrays& arrays,
                       const Lessons& lessons, const Settings& settings, const TrainingData& data) {
  std::vector<std::string> names;
  for (std::size_t k = 0; k < recipes.size(); ++k) {
    if (is_used(arrays, recipes[k], k)) names.push_back(recipes[k].definition().name);
  }
  names.emplace_back(settings.real("days") > 0 ? "trending" : "popular");
  if (has_repeats(data)) names.emplace_back("repeat");
  for (auto name = names.begin(); name != names.end(); ++name)
    names.erase(std::remove(name + 1, names.end(), *name), names.end());
  constexpr std::size_t few_choices = 100;
  return fmt::format("auto combines {}. Its weights {} the split '{}'", join(names, ", "),
                     lessons.choices < few_choices
                         ? "stay near their priors, for want of examples under"
                         : "were learnt under",
                     settings.text("split"));
}

Arrays train(const Settings& settings, const TrainingData& data, const Context& context) {
  const std::vector<Recipe> recipes = part_recipes(settings);
  for (const Recipe& recipe : recipes) report_caps(recipe.settings(), data, context);
  const Lessons lessons = validate(recipes, settings, data, context);
  release_free_memory();
  const ItemSignals signals(data, settings.real("days"), lessons.share, context);
  const auto train_part = [&](std::size_t k) { return recipes[k].train(data, context); };
  Arrays arrays = assemble(recipes, train_part, signals, lessons.weights, data);
  arrays.put_folder("check", lessons.check);
  context.notify(Message::routine(account_of(recipes, arrays, lessons, settings, data)));
  return arrays;
}

std::unique_ptr<Scorer> open(const StoredModel& model) {
  const std::vector<Recipe> recipes = part_recipes(model.settings);
  std::vector<WeightedPart> parts;
  for (std::size_t k = 0; k < recipes.size(); ++k) {
    if (is_used(model.arrays, recipes[k], k))
      parts.push_back(
          {open_part(model, recipes[k], k), 0, part_weights(model.arrays, recipes[k], k)});
  }
  const Index items = model.catalogue.items;
  SignalWeights signals{HistorySignals(model)};
  for (std::size_t task = 0; task < task_folders.size(); ++task) {
    const StoredModel folder = model.folder(task_folders[task]);
    signals.own[task] = {folder.arrays.vector<float>("own", own_signal_count * trait_count)};
    signals.priors[task] = {folder.values(Per::item, "item.priors", trait_count)};
    signals.by_bound[task] = folder.arrays.indices("by_bound", {}, items);
  }
  if (signals.history.uses_times())
    signals.fallback_scores = model.folder("trending").values(Per::item, "item.scores");
  return ensemble_scorer(std::move(parts), signals, {}, model.catalogue);
}

double memory(const Settings& settings, const TrainingData& data) {
  return parts_memory(settings, data, true) + item_signals_memory(data) + trend_memory(data);
}

/// The best choice first, and the later ones for when memory is short. Within each, the part with
/// the best similar items comes first.
std::vector<std::vector<std::string>> usual_parts(const TrainingData& data, std::string_view split,
                                                  double days) {
  // Factors and ease give every item a score, which takes too long in a larger catalogue.
  constexpr double most_dense_items = 30'000;
  // The singular vectors of a larger one cost more than they add.
  constexpr double most_filtered_items = 100'000;
  const auto fading = [&](double paces) {
    return fmt::format("half_life={}", std::min(paces * days, no_decay));
  };
  const Shape shape = data.all_counts().shape;
  const std::string walks = "rp3beta:" + fading(1);
  const std::string factors = fmt::format(
      "ials:rank={},epochs={},{}", shape.entries < 1e6 ? 64 : 128, days > 0 ? 4 : 6, fading(16));
  std::vector<std::vector<std::string>> options;
  if (shape.items > most_dense_items) {
    if (split == "holdout" && shape.items <= most_filtered_items)
      options.push_back({"graph-svd:stored=450", "sparse-ease:stored=150"});
    options.push_back({"sparse-ease:stored=150," + fading(16), walks});
    options.push_back({"item-knn:" + fading(16), walks});
  } else {
    // ease takes the cube of its items in time. Where order matters it adds nothing to the factors.
    const double affordable = std::min(8 * std::sqrt(shape.entries), 8000.0);
    if (split == "holdout")
      options.push_back({fmt::format("ease:max_items={:.0f}", affordable + 1), factors, walks});
    options.push_back({factors, walks});
  }
  if (split == "last") {
    options.front().emplace_back("sequence");
    if (shape.items <= most_dense_items && data.event_count() >= 50'000) {
      options.insert(options.begin(), options.front());
      options.front().emplace_back("sequence-net:epochs=4");
    }
  }
  options.push_back({"rp3beta:" + fading(4)});
  for (std::vector<std::string>& parts : options) {
    if (has_features(data.all())) parts.emplace_back("content");
  }
  options.insert(options.end(), {{"rp3beta:" + fading(4)}, {"rp3beta:stored=40," + fading(4)}});
  const auto cannot_run = [&](const std::string& part) {
    return !find_recipe(part).can_run(data.context());
  };
  std::erase_if(options, [&](const auto& parts) { return cannot_run(parts.front()); });
  for (std::vector<std::string>& parts : options) std::erase_if(parts, cannot_run);
  return options;
}

/// The windows that the model will be judged on, within reach of those that suit the log.
double pace_in_days(const TrainingData& data) {
  const WindowPlan plan = complete({}, data.all().events(), data.context());
  const double own = static_cast<double>(plan.seconds.value()) / seconds_per_day;
  return std::clamp(data.uses().outlook.days.value_or(own), own / 2, 4 * own);
}

void resolve(Settings& settings, const TrainingData& data) {
  const bool was_auto = settings.is_auto("split");
  resolve_validation(settings, data, true);
  const std::string split = settings.text("split");
  if (was_auto && split != "backtest" && has_returning_users(data)) {
    data.context().notify(
        fmt::format("auto validates by '{0}' here, where training on a whole log would backtest. "
                    "For this very model, train ⟦model=auto:split={0}⟧",
                    split));
  }
  if (settings.is_auto("days") && split != "holdout" && data.has_times())
    settings.set("days", fmt::format("{}", pace_in_days(data)));
  settings.resolve("days", 0);
  const double days = settings.real("days");
  if (days > 0 && !data.has_times())
    fail(ErrorCode::bad_data, "auto: days needs events whose times differ");

  const Settings given = settings;
  for (const std::vector<std::string>& parts : usual_parts(data, split, days)) {
    for (const double users : {4500, 1000, 0}) {
      if (users == 0 && parts.size() > 1) continue;
      settings = given;
      settings.resolve("users", users);
      resolve_parts(settings, data, parts);
      const double asking = parts_query_memory(settings, Sizes(data), data.uses());
      const double needed = shared_memory(data) + memory(settings, data) + asking;
      if (fits_everywhere(needed, data.context())) return;
    }
  }
}

}  // namespace

ModelDefinition definition() {
  return {.name = "auto",
          .summary =
              "The default: the models that suit the data, with trends and repeats, weighed by "
              "backtests",
          .task = Task::lists,
          .explains = Explains::in_words,
          .scales_out = true,
          .scores_unrated_items = true,
          .parameters = with_validation_parameters(
              {parts_parameter(),
               {.name = "days",
                .domain = reals(0, 50'000),
                .default_value = "auto",
                .help = "the length of a validation window, and the unit of half-lives; at 0 times "
                        "only give the order"}}),
          .uses_counts = [](const Settings& /*settings*/) { return true; },
          .resolve = resolve,
          .memory = memory,
          .query_memory = parts_query_memory,
          .train = train,
          .open = open};
}

}  // namespace sparserec::models::automatic
