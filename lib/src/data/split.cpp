#include "sparserec/split.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/fail.hpp"
#include "base/memory.hpp"
#include "base/settings.hpp"
#include "base/strings.hpp"
#include "data/counts.hpp"
#include "data/deal.hpp"
#include "data/footprint.hpp"
#include "data/log.hpp"
#include "data/split_rules.hpp"
#include "data/time.hpp"
#include "data/windows.hpp"

namespace sparserec {
namespace {

Parameter share(std::string name, std::string default_value, std::string help) {
  return {std::move(name), positive_reals(1), std::move(default_value), {}, std::move(help)};
}

bool is_by_date(const Settings& settings) {
  return settings.name() == "time" && !settings.text("from").empty();
}

Time first_test_time(const Settings& settings) {
  if (const std::optional<Time> time = parse_time(settings.text("from"))) return *time;
  fail(ErrorCode::invalid_argument,
       "{}: from must be a date such as 2018-01-31, or epoch seconds; got '{}'", settings.name(),
       settings.text("from"));
}

/// A time split has a share or a date, never both. `last` names `reveal` only if it does.
std::string resolved_spec(const Settings& settings) {
  if (settings.name() == "last" && settings.integer("reveal") == 0)
    return spec_without(settings.spec(), "reveal");
  if (settings.name() != "time") return settings.spec();
  const std::string_view key = is_by_date(settings) ? "from" : "test";
  return fmt::format("time:{}={}", key, settings.text(key));
}

/// Ratings whose events, or whose matrix, has been dealt into parts.
struct Dealt {
  Dealt(Ratings ratings, const Parts& parts, const Context& context) : rest(ratings.contents()) {
    const double held = footprint(ratings) + parts.size();
    Events events = Ratings(std::move(ratings)).events();
    rest.merged = {};
    rest.log.reset();
    rest.gross.reset();
    require_memory(context, held + dealing_memory(events), "splitting");
    source = events.owner;
    hands = deal_events(std::move(events), parts, context);
  }

  EventArrays take(Part part) { return std::move(hands[static_cast<std::size_t>(part)]); }
  bool has(Part part, const Context& context) const {
    return total_count(hands[static_cast<std::size_t>(part)].entries.entries(), context) > 0;
  }

  Ratings::Contents rest;
  std::weak_ptr<const void> source;
  std::array<EventArrays, 3> hands;
};

[[noreturn]] void fail_as_empty(Offset size, std::string_view spec, std::string_view part) {
  fail(ErrorCode::bad_data,
       "the split {} of {} ratings leaves its {} part empty. Change its parameters, or use another "
       "split.",
       spec, size, part);
}

Fold require_both_parts(Fold fold, const Parts& parts, std::string_view spec,
                        const Context& context) {
  const Offset size = total_count(parts.size(), context);
  if (total_count(fold.train.size(), context) == 0) fail_as_empty(size, spec, "training");
  if (total_count(fold.whole_test().size(), context) == 0) fail_as_empty(size, spec, "test");
  return fold;
}

Fold cut_matrix(Ratings ratings, const Parts& parts, std::string_view spec,
                const Context& context) {
  ratings = ratings.merged();
  Dealt dealt(std::move(ratings), parts, context);
  const auto select = [&](Part part) {
    Ratings::Contents contents = dealt.rest;
    contents.merged = dealt.take(part).share();
    return Ratings(std::move(contents), context);
  };
  const Ratings train = select(Part::train);
  Fold fold{train, select(Part::test)};
  if (dealt.has(Part::history, context)) fold.histories = select(Part::history);
  fold.source = dealt.source;
  return require_both_parts(std::move(fold), parts, spec, context);
}

/// Each part is what reading its events alone would give, so nothing of the future reaches
/// training.
Fold cut_events(Ratings ratings, const Parts& parts, std::string_view spec,
                const Context& context) {
  Dealt dealt(std::move(ratings), parts, context);
  const Provenance& whole = dealt.rest.provenance;
  const auto select = [&](Part part) {
    return Log{dealt.rest.users,
               dealt.rest.items,
               dealt.take(part),
               dealt.rest.interpretation.feedback,
               dealt.rest.metadata,
               {.source = whole.source,
                .format = whole.format,
                .doubts = whole.doubts,
                .readers = whole.readers,
                .is_feedback_inferred = whole.is_feedback_inferred,
                .are_rows_in_doubt = whole.are_rows_in_doubt,
                .event_weights = whole.event_weights,
                .user_type = whole.user_type,
                .item_type = whole.item_type}};
  };
  Log train = select(Part::train);
  Log test = select(Part::test);
  std::optional<Log> histories;
  if (dealt.has(Part::history, context)) histories = select(Part::history);
  if (whole.is_feedback_inferred &&
      std::ranges::all_of(train.events.entries.values, [](float value) { return value == 1; })) {
    train.feedback = test.feedback = Feedback::implicit;
    if (histories) histories->feedback = Feedback::implicit;
  }
  Fold fold = make_fold(std::move(train), std::move(test), std::move(histories), dealt.rest.options,
                        context);
  fold.source = dealt.source;
  if (is_chronological(spec)) fold.cut_in_time = spec;
  return require_both_parts(std::move(fold), parts, spec, context);
}

/// The events with their returns, for the rules that go by time. Those never look at the matrix.
Ratings before_netting(const Ratings& ratings, const Ratings::Gross& gross,
                       const Context& context) {
  Ratings::Contents contents = ratings.contents();
  contents.users = gross.users;
  contents.items = gross.items;
  contents.log = gross.events;
  contents.metadata = gross.metadata;
  contents.merged = Events::owning({gross.users.size(), gross.items.size(),
                                    std::vector<Offset>(gross.users.size() + Offset{1})});
  return Ratings(std::move(contents), context);
}

Split cross_validation(const Ratings& ratings, const Settings& settings, Offset size,
                       std::uint64_t seed) {
  const std::size_t folds = settings.integer("folds");
  const std::string spec = settings.spec();
  if (size < folds) fail_as_empty(size, spec, "test");
  const auto make_fold = [=](std::size_t number, Context context) {
    context.seed = seed;
    const Offset begin = size * number / folds;
    const Offset end = size * (number + 1) / folds;
    return cut_matrix(ratings, hold_out_entries(ratings, begin, end, context), spec, context);
  };
  return {folds, make_fold, spec};
}

/// `events` has the returns too, if `ratings` had any. They are cut, but do not place the windows.
Split backtest(const Ratings& ratings, const Ratings& events, const Settings& settings,
               const Context& context) {
  const std::span<const Time> times = usable_times(ratings, context);
  WindowPlan plan{settings.integer("windows")};
  if (!settings.is_auto("days"))
    plan.seconds = std::max<std::int64_t>(std::llround(settings.real("days") * seconds_per_day), 1);
  if (!settings.is_auto("from")) plan.from = first_test_time(settings);
  if (!plan.from) notify_of_stragglers(times, end_of_log(times, context), context);
  plan = complete(plan, ratings.events(), context);
  std::string from = spell_time(*plan.from);
  std::ranges::replace(from, ' ', 'T');
  const std::string spec = fmt::format("backtest:windows={},days={},from={}", plan.count,
                                       static_cast<double>(*plan.seconds) / seconds_per_day, from);

  const std::vector<Window> windows = usable_windows(plan, times, context);
  if (windows.empty()) {
    fail(ErrorCode::bad_data,
         "no window of {} has both events and events before it: the log runs from {} to {}. Change "
         "its parameters, or give ⟦split=holdout⟧",
         spec, spell_time(time_of_latest(times, total_count(times.size(), context), context)),
         spell_time(end_of_log(times, context)));
  }
  if (windows.size() < plan.count) {
    context.notify(fmt::format("windows left out, for having no events in them or before them: {}",
                               plan.count - windows.size()));
  }
  const auto make_fold = [=](std::size_t number, const Context& of_fold) {
    Fold fold =
        cut_events(events, hold_out_window(events, windows[number], of_fold), spec, of_fold);
    fold.window = windows[number];
    return fold;
  };
  return {windows.size(), make_fold, spec, ratings};
}

Parts assign_parts(const Ratings& ratings, const Settings& settings, const Context& context) {
  const std::string& name = settings.name();
  if (name == "last")
    return hold_out_last(ratings, settings.integer("n"), settings.integer("reveal"), context);
  if (is_by_date(settings)) return hold_out_from(ratings, first_test_time(settings), context);
  const double test = settings.real("test");

  if (name == "users") return hold_out_users(ratings, test, settings.real("history"), context);
  if (name == "items") return hold_out_items(ratings, test, context);
  if (name == "time")
    return hold_out_latest(ratings, share_of(total_count(ratings.events().size(), context), test),
                           context);
  return hold_out_entries(ratings, 0, share_of(total_count(ratings.size(), context), test),
                          context);
}

}  // namespace

Split::Split(Fold fold, std::string spec)
    : Split(
          1, [only = std::move(fold)](std::size_t, const Context&) { return only; },
          std::move(spec)) {}

Split::Split(std::size_t size, MakeFold make_fold, std::string spec, std::optional<Ratings> whole)
    : size_(size),
      make_fold_(std::move(make_fold)),
      spec_(std::move(spec)),
      whole_(std::move(whole)) {}

Fold Split::fold(std::size_t number, const Context& context) const {
  if (number >= size_) {
    fail(ErrorCode::invalid_argument, "fold {} was asked of a split with {}, counted from 0",
         number, size_);
  }
  return make_fold_(number, context);
}

std::span<const SplitKind> split_kinds() {
  static const std::vector<SplitKind> kinds{
      {"holdout", "ratings drawn at random", {share("test", "0.2", "share of the ratings")}},
      {"kfold", "cross-validation", {{"folds", integers(2, max_folds), "5", {}, "how many"}}},
      {"given",
       "a folder's own folds",
       {{"fold", integers(1, max_folds), "all", {}, "the only one to use"}}},
      {"last",
       "each user's latest ratings",
       {{"n", integers(1, 1e6), "1", {}, "how many"},
        {"reveal",
         integers(0, 1e6),
         "0",
         {},
         "how many before those are shown to the model, but not trained on"}}},
      {"time",
       "the latest ratings of all",
       {share("test", "0.2", "share of the ratings"),
        {"from", {}, "", {}, "or else their first date, such as 2018-01-31"}}},
      {"backtest",
       "windows of time in a row, each after all that came before it",
       {{"windows", integers(1, max_folds), "3", {}, "how many"},
        {"days", positive_reals(50'000), "auto", {}, "the length of each"},
        {"from", {}, "auto", {}, "the date on which the first begins"}}},
      {"users",
       "users whom training never sees",
       {share("test", "0.2", "share of the users"),
        share("history", "0.8", "share of their ratings that they reveal")}},
      {"items", "items that training never sees", {share("test", "0.2", "share of the items")}},
  };
  return kinds;
}

const SplitKind& split_kind(std::string_view spec) {
  const std::string name = spec_name(spec);
  const auto kind = std::ranges::find(split_kinds(), name, &SplitKind::name);
  if (kind == split_kinds().end()) {
    const std::vector<std::string> names = names_of(split_kinds());
    fail(ErrorCode::invalid_argument, "unknown split '{}'.{} The splits are {}.", name,
         did_you_mean(name, names), join(names, ", "));
  }
  const Settings settings(spec, kind->parameters);
  for (const Parameter& parameter : kind->parameters) {
    if (parameter.domain.max == 1 && settings.real(parameter.name) == 1) {
      fail(ErrorCode::invalid_argument, "{}: {} is a share, and must be below 1", name,
           parameter.name);
    }
  }
  if (name == "backtest" && !settings.is_auto("from")) first_test_time(settings);
  if (is_by_date(settings)) {
    first_test_time(settings);
    if (split_outside_brackets(spec, ',').size() > 1) {
      fail(ErrorCode::invalid_argument, "time: give test or from, not both");
    }
  }
  return *kind;
}

bool is_chronological(std::string_view spec) {
  const std::string name = spec_name(spec);
  return name == "time" || name == "last" || name == "backtest";
}

std::string default_split(const Ratings& ratings, const Context& context) {
  const Events& events = ratings.events();
  const bool has_times = times_vary(events.times, context);
  if (ratings.is_ordered() && !has_times) return "last";
  if (ratings.interpretation().is_explicit() || !has_times) return "holdout";
  const Offset tested = events_within(complete({}, events, context), events.times, context);
  if (tested >= std::clamp<Offset>(total_count(events.size(), context) / 100, 30, 1000))
    return "backtest";
  context.notify(fmt::format(
      "the split is a holdout, since a backtest's windows would hold too few events: {}", tested));
  return "holdout";
}

Split split(Ratings ratings, std::string_view spec, const Context& context) {
  const Settings settings(spec, split_kind(spec).parameters);
  if (settings.name() == "given") {
    fail(ErrorCode::invalid_argument, "the split 'given' takes a folder that holds its own folds");
  }
  if (settings.name() == "kfold") {
    return cross_validation(ratings, settings, total_count(ratings.size(), context), context.seed);
  }
  if (is_chronological(spec) && has_lost_repeats(ratings)) {
    fail(ErrorCode::bad_data,
         "these ratings' repeats were merged, as for a random split, so a cut in time would leak "
         "the future. Split them at random too, or cut the whole with ⟦split=time⟧");
  }
  const auto& gross = ratings.contents().gross;
  Ratings whole =
      gross && is_chronological(spec) ? before_netting(ratings, *gross, context) : ratings;
  if (settings.name() == "backtest") return backtest(ratings, whole, settings, context);
  const Parts parts = assign_parts(whole, settings, context);
  const std::string resolved = resolved_spec(settings);
  const bool keeps_order =
      is_chronological(spec) || (settings.name() == "users" && ratings.is_ordered());
  const auto cut = keeps_order ? cut_events : cut_matrix;
  ratings = std::move(whole);
  return Split(cut(std::move(ratings), parts, resolved, context), resolved);
}

}  // namespace sparserec
