// rules: association rules j → i between pairs of items (Agrawal, Imieliński and Swami 1993). Of n
// users, n_j have item j and n_ji have both.
//
//   support     n_ji / n
//   confidence  n_ji / n_j
//   lift        n_ji n / (n_j n_i)
//   score       s_ui = Σ_j the confidence or the lift of j → i, over the user's positives j
//   cost        O(Σ_u n_u²) time and O(items × stored) memory

#include <algorithm>
#include <cmath>
#include <utility>

#include "recommend/model_definition.hpp"
#include "recommend/outliers.hpp"
#include "recommend/scorers/item_item.hpp"
#include "recommend/sizes.hpp"
#include "similarity/caps.hpp"
#include "similarity/co_occurrence.hpp"

namespace sparserec::models::rules {
namespace {

struct Rule {
  Rule(const CoOccurrence& counts, Index from, Index to, double both)
      : support(both / counts.users()),
        confidence(both / counts.count(from)),
        lift(both * counts.users() / (1.0 * counts.count(from) * counts.count(to))) {}

  double support;
  double confidence;
  double lift;
};

SparseMatrix mine(const Settings& settings, const CoOccurrence& counts, const Context& context) {
  const std::size_t min_support = settings.integer("min_support");
  const double min_confidence = settings.real("min_confidence");
  const double min_lift = settings.real("min_lift");
  const bool by_lift = settings.text("measure") == "lift";
  return counts.best_pairs(settings.integer("stored"), context, [&](Index j, Index i, Index both) {
    if (both < min_support) return 0.0;
    const Rule rule(counts, j, i, both);
    if (rule.confidence < min_confidence || rule.lift < min_lift) return 0.0;
    return by_lift ? rule.lift : rule.confidence;
  });
}

/// Stores all three measures of each rule, for those who list them.
void store_measures(SparseView rules, bool by_lift, const CoOccurrence& counts,
                    const Context& context, Arrays& arrays) {
  const auto store = [&](const std::string& name, double Rule::* measure) {
    arrays.put(name, map_values(rules, context, [&](Index j, Index i, float weight) {
                 // Either weight is proportional to the count, which is whole.
                 const Rule single(counts, j, i, 1);
                 const double both = weight / (by_lift ? single.lift : single.confidence);
                 return Rule(counts, j, i, std::round(both)).*measure;
               }));
  };
  store("rules.support", &Rule::support);
  store("rules.confidence", &Rule::confidence);
  store("rules.lift", &Rule::lift);
}

Arrays train(const Settings& settings, const TrainingData& data, const Context& context) {
  const CoOccurrence counts(cap_rows(data.positives(settings), max_history(settings)),
                            settings.integer("min_support"), context);
  SparseMatrix rules = mine(settings, counts, context);
  Arrays arrays;
  store_measures(rules, settings.text("measure") == "lift", counts, context, arrays);
  arrays.put("rules", std::move(rules));
  return arrays;
}

void resolve(Settings& settings, const TrainingData& data) {
  settings.resolve("min_support", std::min(data.all_counts().shape.users / 10, 3.0));
}

double memory(const Settings& settings, const TrainingData& data) {
  const Sizes n(data, settings);
  const ProductMemory product =
      positive_product(settings, data, settings.integer("stored"), settings.integer("min_support"));
  // A rule's three measures take half as much again as the rule does.
  return n.by_user() + n.by_item() +
         std::max(n.by_user() + n.transposing(), product.peak + product.result / 2);
}

std::unique_ptr<Scorer> open(const StoredModel& model) {
  return item_item_scorer(model.weights("rules", {"confidence", "lift", "support"}), model.decay());
}

}  // namespace

ModelDefinition definition() {
  return {.name = "rules",
          .summary = "Association rules between items, with support, confidence and lift",
          .task = Task::lists,
          .explains = Explains::everyone,
          .parameters = {{.name = "measure",
                          .domain = one_of({"confidence", "lift"}),
                          .default_value = "confidence",
                          .help = "the weight of a rule"},
                         {.name = "min_support",
                          .domain = integers(1, 1e9),
                          .default_value = "auto",
                          .search = log_range(1, 50),
                          .help = "users who must have both items of a rule"},
                         {.name = "min_confidence",
                          .domain = reals(0, 1),
                          .default_value = "0",
                          .help = "the least confidence of a rule"},
                         {.name = "min_lift",
                          .domain = reals(0),
                          .default_value = "1",
                          .search = linear_range(1, 4),
                          .help = "the least lift of a rule; at 1 its items are independent"},
                         stored_parameter("100", log_range(10, 1000),
                                          "rules kept from each item, the heaviest"),
                         learn_parameter("liked"),
                         max_history_parameter()},
          .resolve = resolve,
          .memory = memory,
          .train = train,
          .open = open};
}

}  // namespace sparserec::models::rules
