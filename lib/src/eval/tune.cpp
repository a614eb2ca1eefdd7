#include "eval/tune.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/fail.hpp"
#include "base/memory.hpp"
#include "base/strings.hpp"
#include "data/footprint.hpp"
#include "data/interpret.hpp"
#include "data/reindex.hpp"
#include "eval/answers.hpp"
#include "eval/checksum.hpp"
#include "eval/folds.hpp"
#include "eval/plan.hpp"
#include "eval/search.hpp"
#include "linalg/subspace.hpp"
#include "recommend/models/table.hpp"
#include "sparserec/build_info.hpp"

namespace sparserec {
namespace {

/// The ratings as if they had been read alone, under `options`. A training part carries traces of
/// its test part: ids that occur only there, and a scale and a liked threshold inferred from both.
Ratings isolate(const Ratings& train, ValueOptions options, bool keeps_described,
                const Context& context) {
  validate(options);
  options.ordered = train.is_ordered();
  options.returns = train.contents().options.returns;
  const ItemMetadata& metadata = train.metadata();
  const auto keeps = [&](Index item) {
    return keeps_described && metadata.is_whole && metadata.describes(item);
  };
  Ratings::Contents contents = narrow(train, keeps, context).contents();
  contents.metadata.is_whole = keeps_described && metadata.is_whole;
  contents.options = options;
  interpret(contents, context);
  contents.provenance = train.provenance();  // Doubts are those of the data as it was read.
  return Ratings(std::move(contents), context);
}

/// A split that asks of a training part what `test_split` asks of the whole.
std::string validation_split(std::string_view test_split, const Ratings& train) {
  std::string name = spec_name(test_split);
  if (name == "last" || name == "users" || name == "items") return std::string(test_split);
  if (name == "backtest") return spec_without(test_split, "from");
  if (name == "time") return name;
  return train.is_ordered() ? "last" : "holdout";
}

Split cut_for_validation(const Ratings& train, const std::string& test_split,
                         const TuningOptions& options, const Context& context) {
  if (!options.validation.empty()) return split(train, options.validation, context);
  try {
    return split(train, validation_split(test_split, train), context);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::bad_data || spec_name(test_split) != "backtest") throw;
    fail(ErrorCode::bad_data,
         "what comes before the first window of {} is too short for windows of its own. Give "
         "⟦split=holdout⟧, or another ⟦split⟧ or ⟦validation⟧",
         test_split);
  }
}

Metric choose_metric(const TuningOptions& options, const Recipe& recipe,
                     const Interpretation& meaning) {
  const std::string& name = options.metric;
  if (name.empty() && options.prefixes) return Metric::parse("mrr@20");
  if (name.empty()) return Metric::parse(recipe.predicts_ratings(meaning) ? "rmse" : "ndcg@10");
  const Metric metric = Metric::parse(name);
  if (metric.is_error()) require_ratings(recipe, meaning);
  return metric;
}

void append_setting(std::string& spec, std::string_view key, const auto& value) {
  spec += fmt::format("{}{}={}", spec.find(':') == std::string::npos ? ':' : ',', key, value);
}

/// Runs the trials of one model on the folds of one validation split.
class Tuner {
 public:
  Tuner(const TuningOptions& options, const Split& validation, const Metric& metric,
        const Context& context)
      : spec_(options.model), plan_{.metrics = {metric}}, random_(context.seed, "tuning") {
    const auto make_protocol = [&](Fold fold) {
      Protocol protocol(
          std::move(fold), plan_.uses(),
          {{}, choose_rank_among({}, validation), options.keep_seen, options.prefixes}, context);
      if (plan_.uses().lists) require_relevant_items(protocol, "validation", context);
      return protocol;
    };
    JudgeableFolds folds(validation.size(), context);
    for (std::size_t f = 0; f < validation.size(); ++f) {
      const Fold fold = validation.fold(f, context);
      std::optional<Protocol> protocol = folds.prepare(fold, make_protocol);
      if (protocol) protocols_.push_back(std::move(*protocol));
      // All the folds stay. So do the data and the training part that they were cut from.
      if (f == 0)
        plan_.memory =
            judging_memory(fold, plan_.uses(), plan_.list_length(), 1) + footprint(fold.train);
      plan_.memory += entry_footprint(fold.train) + 2 * entry_footprint(fold.test);
      if (f == 0 && options.keep_seen && !options.prefixes && !fold.with_repeats)
        context.notify(no_repeats_notice);
    }
    const Recipe usual = resolved(spec_, context);
    for (const Parameter& parameter : usual.definition().parameters) {
      if (spec_value(spec_, parameter.name)) continue;
      const std::string& value = usual.settings().text(parameter.name);
      if (parameter.search) axes_.emplace_back(parameter, parse_number(value));
      // A switch that follows from what is given would flip once a trial gives values.
      if (parameter.default_value == "auto" && value == "true")
        append_setting(spec_, parameter.name, value);
    }
  }

  std::span<const Axis> axes() const { return axes_; }

  double loss(const Trial& trial) const {
    if (!trial.value) return unbounded;
    return plan_.metrics[0].is_error() ? trial.value->value : -trial.value->value;
  }

  void observe(const Trial& trial) {
    const Recipe recipe = find_recipe(trial.model);
    Observation& observation = history_.emplace_back(Observation{.loss = loss(trial)});
    for (const Axis& axis : axes_) {
      observation.values.push_back(
          parse_number(recipe.settings().text(axis.name())).value_or(axis.value_at(0.5)));
    }
  }

  /// Nothing when there is nothing left to try.
  std::optional<Trial> run_next(const Context& context) {
    if (history_.empty()) {
      memo_.set_width(is_rank_alone() ? axes_[0].value_at(1) : 0);
      return run(spec_, context);
    }
    const std::optional<std::vector<double>> values = propose(axes_, history_, random_);
    if (!values) return std::nullopt;
    std::string spec = spec_;
    for (std::size_t d = 0; d < axes_.size(); ++d) {
      append_setting(spec, axes_[d].name(), (*values)[d]);
    }
    memo_.set_width(shared_rank(*values));
    return run(spec, context);
  }

 private:
  bool is_rank_alone() const { return axes_.size() == 1 && axes_[0].name() == "rank"; }

  /// The rank of the decomposition that serves a trial: the highest there will be if nothing else
  /// varies, or else the highest so far under the same other values. It follows from the history,
  /// so a resumed search gives the same digits.
  std::size_t shared_rank(std::vector<double> values) const {
    if (is_rank_alone()) return axes_[0].value_at(1);
    const std::size_t d = std::ranges::find(axes_, "rank", &Axis::name) - axes_.begin();
    if (d == axes_.size()) return 0;
    double highest = 0;
    for (const Observation& earlier : history_) {
      values[d] = earlier.values[d];
      if (values == earlier.values && earlier.loss != unbounded) {
        highest = std::max(highest, values[d]);
      }
    }
    return highest;
  }

  Recipe resolved(const std::string& spec, const Context& context) const {
    Recipe recipe = find_recipe(spec);
    const Ratings train =
        training_part(protocols_[0].fold(), recipe.definition().scores_unrated_items,
                      protocols_[0].among(), protocols_[0].has_prefixes(), context);
    Uses uses = plan_.uses();
    uses.outlook = outlook_of(protocols_[0].fold(), context);
    recipe.resolve(TrainingData(train, uses, context));
    return recipe;
  }

  Trial run(const std::string& spec, const Context& context) {
    const Stopwatch stopwatch;
    Trial trial{spec};
    try {
      const Recipe recipe = resolved(spec, context);
      trial.model = recipe.settings().spec();
      Tally tally;
      UserNumbers numbering;
      for (const Protocol& protocol : protocols_) {
        const Answers answers = fit_and_ask(recipe, protocol, plan_.uses(), plan_.list_length(),
                                            &memo_, holding(context, plan_.memory));
        tally.add(*measure(plan_.metrics[0], answers, protocol, context),
                  numbering.of(protocol.fold().test.users()));
      }
      trial.value = tally.interval();
    } catch (const Error& error) {
      if (error.code() == ErrorCode::cancelled) throw;
      trial.error = error.message().marked();
    }
    trial.seconds = stopwatch.seconds();
    return trial;
  }

  std::string spec_;
  Plan plan_;
  Random random_;
  std::vector<Protocol> protocols_;
  std::vector<Axis> axes_;
  std::vector<Observation> history_;
  SvdMemo memo_;
};

/// A hash of all that the trials depend on.
std::uint64_t search_key(const Tuning& tuning, const TuningOptions& options, const Ratings& train,
                         const Context& context) {
  const Interpretation& meaning = train.interpretation();
  std::string text = fmt::format(
      "{} {} {} {} {} {} {} {} {} {} {} {} {}", version(), instruction_set(), context.seed,
      context.memory_limit, tuning.data.checksum, meaning.is_explicit(), meaning.scale.min,
      meaning.scale.max, meaning.liked, tuning.validation, tuning.metric,
      find_recipe(options.model).settings().spec(), join(tuning.searched, ","));
  if (const auto& log = train.contents().log) {
    const auto hash = [](auto array) {
      return hash_text({reinterpret_cast<const char*>(array.data()), array.size_bytes()});
    };
    text += fmt::format(" {} {} {} {}", train.is_ordered(), hash(log->entries.indices),
                        hash(log->entries.values), hash(log->times));
  }
  if (options.keep_seen) text += " keep_seen";
  if (options.prefixes) text += " prefixes";
  for (const ItemField& field : train.metadata().fields) {
    text += fmt::format(" {} {}", field.name, field.is_labels);
    for (Index item = 0; item < field.values.size(); ++item) {
      text.append("\n").append(field.values[item]);
    }
  }
  return hash_text(text);
}

/// Adds trials until a limit is reached.
void search(Tuner& tuner, std::vector<Trial>& trials, TrialStore& store,
            const TuningOptions& options, const Context& context) {
  double spent_earlier = 0;
  for (const Trial& trial : trials) {
    tuner.observe(trial);
    spent_earlier += trial.seconds;
  }
  const Stopwatch stopwatch;
  const auto is_late = [&] {
    return !trials.empty() &&
           spent_earlier + stopwatch.seconds() >= options.seconds.value_or(unbounded);
  };
  Context timed = context;
  timed.cancelled = [&] { return is_late() || (context.cancelled && context.cancelled()); };
  while (trials.size() < options.trials && !is_late()) {
    std::optional<Trial> trial;
    try {
      trial = tuner.run_next(timed);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::cancelled || !is_late()) throw;
    }
    if (!trial) return;
    tuner.observe(*trial);
    trials.push_back(*trial);
    store.add(trials.size(), *trial);
    if (options.on_trial) options.on_trial(trials.size(), *trial);
  }
}

}  // namespace

void validate_tuning(const TuningOptions& options) {
  find_recipe(options.model);
  if (!options.metric.empty()) Metric::parse(options.metric);
  if (!options.validation.empty()) split_kind(options.validation);
  if (options.trials < 1 || options.trials > max_trials) {
    fail(ErrorCode::invalid_argument, "a search takes from 1 to {} trials", max_trials);
  }
}

Tuning tune(const Split& split, const TuningOptions& options, TrialStore& store,
            const Context& context) {
  validate_tuning(options);
  std::optional<Fold> first = split.fold(0, context);
  const std::string test_split = first->cut_in_time.empty() ? split.spec() : first->cut_in_time;
  const Ratings train = isolate(std::exchange(first, {})->train, options.values,
                                is_chronological(test_split), context);
  const Metric metric = choose_metric(options, find_recipe(options.model), train.interpretation());
  const Split validation = cut_for_validation(train, test_split, options, context);
  Tuner tuner(options, validation, metric, context);

  Tuning tuning{.data = record_of(validation, validation.fold(0, context), context),
                .validation = validation.spec(),
                .metric = metric.name()};
  for (const Axis& axis : tuner.axes()) tuning.searched.push_back(axis.name());
  tuning.trials = store.open(search_key(tuning, options, train, context));
  tuning.resumed = std::min(tuning.trials.size(), options.trials);
  search(tuner, tuning.trials, store, options, context);
  store.finish();
  tuning.trials.resize(std::min(tuning.trials.size(), options.trials));
  const auto best = std::ranges::min_element(tuning.trials, {},
                                             [&](const Trial& trial) { return tuner.loss(trial); });
  if (!best->value)
    fail(ErrorCode::numerical, "every trial failed. The first: {}", best->error.marked());
  tuning.best = best - tuning.trials.begin();
  return tuning;
}

}  // namespace sparserec
