// sequence: what tends to come next, by decayed counts of what followed what (after the sequential
// rules of Ludewig and Jannach 2018). training/transition_counts.hpp has the table, and
// scorers/transitions.hpp the score.
//
//   tuning  a coordinate search for NDCG, on users' last events, which it leaves out meanwhile
//   cost    O(events) time and O(events + items × stored) memory; a list takes O(stored × 40)

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "base/loops.hpp"
#include "base/strings.hpp"
#include "data/item_features.hpp"
#include "linalg/csr.hpp"
#include "recommend/model_definition.hpp"
#include "recommend/sizes.hpp"
#include "recommend/training/transition_counts.hpp"
#include "similarity/product.hpp"

namespace sparserec::models::sequence {
namespace {

constexpr std::size_t most_cases = 12'000;
/// With fewer, the search would follow chance.
constexpr std::size_t least_cases = 200;
constexpr Offset most_tuning_events = 3'000'000;
constexpr std::size_t stored_alike = 150;

/// What a rule bears on.
enum class Scope { table, query, repeats };

struct Rule {
  const char* name;
  double SequenceRules::* value;
  Scope scope;
  std::vector<double> ladder;
  std::size_t start;  ///< The rung that the search starts from.
  double most;
  const char* help;
};

const std::vector<Rule>& all_rules() {
  using R = SequenceRules;
  using enum Scope;
  // clang-format off
  static const std::vector<Rule> rules{
      {"step_decay", &R::step_decay, query, {0.3, 0.45, 0.6, 0.7, 0.8, 0.9, 0.95, 1}, 4, 1,
       "an item of the history d steps back weighs this to the power d"},
      {"source_damping", &R::source_damping, query, {0, 0.2, 0.4, 0.6, 0.8, 1}, 2, 2,
       "an item of the history is divided by its popularity to this power"},
      {"saturation", &R::saturation, table, {0, 0.15, 0.3, 0.45, 0.6, 0.75}, 2, 1,
       "a sum of pairs is raised to 1 minus this, which favours items that several steps point to"},
      {"target_damping", &R::target_damping, table, {0, 0.1, 0.2, 0.3, 0.4, 0.55, 0.7}, 2, 2,
       "scores are divided by popularity to this power"},
      {"time_power", &R::time_power, table, {0, 0.02, 0.05, 0.1, 0.2, 0.4}, 0, 2,
       "a pause weakens all that crosses it, by (1 + minutes) to this power"},
      {"backward", &R::backward, table, {0, 0.12, 0.25, 0.5, 0.75, 1}, 2, 10,
       "weight of what came before an item, against 1 for what followed it"},
      {"gap_decay", &R::gap_decay, table, {0, 0.3, 0.5, 0.65, 0.8, 0.9, 1}, 4, 1,
       "each event between two others multiplies their pair's weight by this"},
      {"length_damping", &R::length_damping, table, {0, 0.25, 0.5, 0.75, 1}, 1, 2,
       "a pair is divided by the length of its sequence to this power"},
      {"step_power", &R::step_power, query, {0, 0.25, 0.5, 0.75, 1, 1.5}, 1, 10,
       "an item of the history d steps back is divided by 1 + d to this power"},
      {"second_hop", &R::second_hop, query, {0, 0.15, 0.3, 0.6, 1.2, 2.5}, 2, 100,
       "weight of what follows the best items in turn"},
      {"attributes", &R::attributes, query, {0, 0.1, 0.2, 0.4, 0.8, 1.6, 3.2}, 2, 100,
       "weight of items whose features are like those of the history"},
      {"repeat", &R::repeat, repeats, {0, 0.3, 0.6, 1.2, 2.5, 5}, 3, 100,
       "what the latest item adds to its own score, where seen items are kept"},
      {"repeat_decay", &R::repeat_decay, repeats, {0.5, 0.65, 0.8, 0.9, 1}, 2, 1,
       "an item d steps back adds repeat times this to the power d"}};
  // clang-format on
  return rules;
}

SparseMatrix no_links(Index items) {
  return {items, items, std::vector<Offset>(items + Offset{1})};
}

/// A: the cosines of the items' features. A term leads only to its most popular holders,
/// so that a common one does not pair every item with every other.
SparseMatrix alike_items(const Settings& settings, const TrainingData& data,
                         const Context& context) {
  if (!has_features(data.all()) || settings.text("attributes") == "0")
    return no_links(data.items());
  constexpr std::size_t most_holders = 1000;
  const SparseMatrix features = item_features(settings, data.all(), context);
  const SparseMatrix holders = transpose(features, context);
  const std::span<const Index> counts = data.all_counts().by_item;
  std::vector<std::uint8_t> is_kept(holders.entries());
  for_each_row(holders, context, [&](Index term) {
    const std::vector<Index> order = descending_order(
        mapped(holders.row(term).indices, [&](Index item) { return counts[item]; }));
    for (const Index at : std::span(order).first(std::min(order.size(), most_holders)))
      is_kept[holders.offsets[term] + at] = 1;
  });
  const SparseMatrix kept =
      filter_entries(holders, context, [&](Offset at) { return is_kept[at] != 0; });
  // Many items are equally alike, and the popular among them are the better guess.
  const double most = std::ranges::max(counts);
  const std::vector<float> priors =
      mapped(counts, [&](Index count) -> float { return std::pow(count / most, 0.1); });
  return top_k_product(features, kept, {stored_alike}, context, [&](Index /*item*/, RowScores row) {
    for (std::size_t i = 0; i < row.values.size(); ++i) row.values[i] *= priors[row.row(i)];
  });
}

/// Climbs each rule's ladder in turn, for as long as the held-out events gain.
class RuleSearch {
 public:
  RuleSearch(const Settings& settings, const TrainingData& data, SparseView alike,
             const Context& context)
      : context_(context),
        stored_(settings.integer("stored")),
        alike_(alike),
        sequences_(data, context, data.all().events().size() / most_tuning_events + 1),
        cases_(sequences_, most_cases, context),
        counter_(sequences_, data.decay(settings), context) {}

  /// Returns the rules that there were enough cases for.
  std::vector<const Rule*> improve(SequenceRules& rules, std::span<const Rule* const> free) {
    const std::size_t repeats = std::ranges::count(cases_.is_repeat, true);
    if (cases_.size() < least_cases) return {};
    std::vector<const Rule*> searched;
    table_ = counter_.count(rules, stored_, context_);
    constexpr int most_rounds = 3;
    for (const bool of_repeats : {false, true}) {
      if ((of_repeats ? repeats : cases_.size() - repeats) < least_cases / 10) continue;
      best_ = accuracy(rules, table_, of_repeats);
      const std::size_t first = searched.size();
      std::ranges::copy_if(free, std::back_inserter(searched), [&](const Rule* rule) {
        return (rule->scope == Scope::repeats) == of_repeats;
      });
      bool has_moved = true;
      for (int round = 0; round < most_rounds && std::exchange(has_moved, false); ++round) {
        for (const Rule* rule : std::span(searched).subspan(first))
          has_moved |= climb(rules, *rule, 1) || climb(rules, *rule, -1);
      }
    }
    return searched;
  }

 private:
  bool climb(SequenceRules& rules, const Rule& rule, int direction) {
    constexpr double least_gain = 1.0005;
    const auto start = std::ranges::find(rule.ladder, rules.*rule.value) - rule.ladder.begin();
    auto rung = start;
    for (; rung + direction >= 0 && rung + direction < std::ssize(rule.ladder); rung += direction) {
      SequenceRules other = rules;
      other.*rule.value = rule.ladder[rung + direction];
      SparseMatrix table =
          rule.scope == Scope::table ? counter_.count(other, stored_, context_) : SparseMatrix();
      const double value = accuracy(other, rule.scope == Scope::table ? table : table_,
                                    rule.scope == Scope::repeats);
      if (value <= least_gain * best_) break;
      best_ = value;
      rules = other;
      if (rule.scope == Scope::table) table_ = std::move(table);
    }
    return rung != start;
  }

  /// Of new targets among the unseen items; or with repeats, of all targets among all items.
  double accuracy(const SequenceRules& rules, SparseView table, bool keeps_seen) const {
    constexpr std::size_t depth = 100;
    const Transitions model{rules, table, alike_, counter_.counts()};
    return parallel_sum<double>(context_, cases_.size(), 128, [&](Block block) {
      SparseSums sums(table.columns);
      std::vector<Index> seen_ahead;
      double gains = 0;
      for (std::size_t c = block.begin; c < block.end; ++c, sums.clear()) {
        if (cases_.is_repeat[c] && !keeps_seen) continue;
        const std::span<const Step> steps = sequences_.of(cases_.users[c]);
        model.score(steps, sums);
        const float own = sums[cases_.targets[c]];
        if (own == 0) continue;
        seen_ahead.clear();
        for (const Step step : keeps_seen ? steps.first(0) : steps) {
          if (sums[step.item] >= own) seen_ahead.push_back(step.item);
        }
        std::ranges::sort(seen_ahead);
        const std::size_t left_out = std::ranges::unique(seen_ahead).begin() - seen_ahead.begin();
        const std::size_t ahead =
            std::ranges::count_if(sums.columns(), [&](Index item) { return sums[item] >= own; }) -
            left_out - 1;
        gains += std::max(gain_at(ahead) - gain_at(depth), 0.0);
      }
      return gains;
    });
  }

  const Context& context_;
  std::size_t stored_;
  SparseView alike_;
  Sequences sequences_;
  NextItemCases cases_;
  TransitionCounter counter_;
  SparseMatrix table_;
  double best_ = 0;
};

SequenceRules settle_rules(const Settings& settings, const TrainingData& data, SparseView alike,
                           const Context& context) {
  SequenceRules rules;
  std::vector<const Rule*> free;
  for (const Rule& rule : all_rules()) {
    const bool is_moot = (rule.value == &SequenceRules::time_power && !data.has_times()) ||
                         (rule.value == &SequenceRules::attributes && alike.entries() == 0);
    if (is_moot) continue;
    const bool is_given = settings.text(rule.name) != "learnt";
    rules.*rule.value = is_given ? settings.real(rule.name) : rule.ladder[rule.start];
    if (!is_given && settings.flag("search")) free.push_back(&rule);
  }
  if (free.empty()) return rules;
  const auto learnt = RuleSearch(settings, data, alike, context).improve(rules, free);
  const auto spelt = [&](const Rule* rule) {
    return fmt::format("{}={:g}", rule->name, rules.*rule->value);
  };
  context.notify(learnt.empty()
                     ? "sequence takes its usual values, since too few users have two events"
                     : Message::routine("sequence learnt " + join(mapped(learnt, spelt), ",")));
  return rules;
}

Arrays train(const Settings& settings, const TrainingData& data, const Context& context) {
  SparseMatrix alike = alike_items(settings, data, context);
  const SequenceRules rules = settle_rules(settings, data, alike, context);
  const Sequences sequences(data, context);
  const TransitionCounter counter(sequences, data.decay(settings), context);
  Arrays arrays;
  arrays.put("transitions", counter.count(rules, settings.integer("stored"), context));
  arrays.put("alike", rules.attributes > 0 ? std::move(alike) : no_links(data.items()));
  arrays.put("item.counts", counter.counts());
  store_ties(data.all(), arrays);
  for (const Rule& rule : all_rules()) arrays.put_number(rule.name, rules.*rule.value);
  return arrays;
}

class SequenceScorer final : public Scorer {
 public:
  explicit SequenceScorer(const StoredModel& model)
      : meaning_(model.catalogue.interpretation),
        ties_(stored_ties(model.arrays)),
        model_{.next = model.weights("transitions"),
               .alike = model.weights("alike"),
               .counts = model.arrays.vector<Index>("item.counts", model.catalogue.items)} {
    for (const Rule& rule : all_rules()) {
      const double value = model_.rules.*rule.value = model.arrays.number(rule.name);
      if (value < 0 || value > rule.most) fail_malformed_array(rule.name);
    }
  }

  void rank(std::span<const Query> queries, std::span<ScoreSink* const> sinks) const override {
    SparseSums sums(model_.next.columns);
    for (std::size_t q = 0; q < queries.size(); ++q, sums.clear()) {
      const float scale = 1 / model_.score(steps_of(queries[q]), sums);
      sinks[q]->offer(sums.columns(),
                      mapped(sums.columns(), [&](Index item) { return scale * sums[item]; }));
    }
  }

  std::size_t batch_size() const override { return 128; }

  std::optional<Explanation> explain(const Query& query, Index item) const override {
    return model_.explain(steps_of(query), item);
  }

  /// What follows it.
  bool similar_items(Index item, ScoreSink& sink) const override {
    sink.offer(model_.next.row(item).indices, model_.next.row(item).values);
    return true;
  }

 private:
  std::vector<Step> steps_of(const Query& query) const {
    return latest_steps(query, transition_steps, ties_, meaning_);
  }

  Interpretation meaning_;
  Ties ties_;
  Transitions model_;
};

double memory(const Settings& settings, const TrainingData& data) {
  const double attributes =
      has_features(data.all())
          ? 1.5 * feature_memory(data.all()) +
                2 * sparse_bytes(data.items(), 1.0 * stored_alike * data.items())
          : 0;
  return sequences_memory(data) + TransitionCounter::memory(data, 1.5 * settings.real("stored")) +
         attributes;
}

}  // namespace

ModelDefinition definition() {
  std::vector<Parameter> parameters{
      stored_parameter("200", {}, "transitions kept for each item"),
      {.name = "search",
       .domain = true_or_false(),
       .default_value = "true",
       .help = "false leaves what is not given at a usual value, which is much quicker"}};
  for (const Rule& rule : all_rules())
    parameters.push_back({rule.name, reals(0, rule.most), "learnt", {}, rule.help});
  return {.name = "sequence",
          .summary = "What tends to come next, by decayed rules that tune themselves: for sessions",
          .task = Task::lists,
          .explains = Explains::everyone,
          .decays = true,
          .needs_order = true,
          .parameters = with_feature_parameters(std::move(parameters)),
          .memory = memory,
          .train = train,
          .open = open_as<SequenceScorer>};
}

}  // namespace sparserec::models::sequence
