#include "sparserec/split.hpp"

#include <algorithm>
#include <utility>

#include "base/fail.hpp"
#include "base/memory.hpp"
#include "base/settings.hpp"
#include "base/strings.hpp"
#include "data/split_rules.hpp"

namespace sparserec {
namespace {

constexpr int max_folds = 1000;

Parameter share(std::string name, std::string preset, std::string help) {
  return {std::move(name), positive_reals(1), std::move(preset), {}, std::move(help)};
}

Settings parse(std::string_view spec) { return {spec, split_kind(spec).parameters}; }

void require_memory_for_fold(const Ratings& ratings, const Context& context) {
  // The whole and its parts, and two flags an entry.
  const std::size_t entry = sizeof(Index) + sizeof(float) + (ratings.times().empty() ? 0 : 4);
  require_memory(context, static_cast<double>(ratings.size()) * (2 * entry + 2), "splitting");
}

Ratings select_part(const Ratings& ratings, const Parts& parts, Part wanted,
                    const Context& context) {
  std::vector<std::uint8_t> keep(parts.size());
  std::ranges::transform(parts, keep.begin(), [&](Part part) { return part == wanted; });
  return ratings.select(keep, context);
}

[[noreturn]] void fail_as_empty(const Ratings& ratings, std::string_view spec,
                                std::string_view part) {
  fail(ErrorCode::bad_data,
       "the split {} of {} ratings leaves its {} part empty. Change its parameters, or use another "
       "split.",
       spec, ratings.size(), part);
}

Fold cut(const Ratings& ratings, const Parts& parts, std::string_view spec,
         const Context& context) {
  Fold fold{select_part(ratings, parts, Part::train, context),
            select_part(ratings, parts, Part::test, context)};
  if (fold.train.size() == 0) fail_as_empty(ratings, spec, "training");
  if (fold.test.size() == 0) fail_as_empty(ratings, spec, "test");
  if (fold.train.size() + fold.test.size() < ratings.size()) {
    fold.histories = select_part(ratings, parts, Part::history, context);
  }
  return fold;
}

Split cross_validation(const Ratings& ratings, const Settings& settings, std::uint64_t seed) {
  const std::size_t folds = settings.integer("folds");
  const std::string spec = settings.spec();
  if (ratings.size() < folds) fail_as_empty(ratings, spec, "test");
  const auto make_fold = [=](std::size_t number, Context context) {
    context.seed = seed;
    const Offset begin = ratings.size() * number / folds;
    const Offset end = ratings.size() * (number + 1) / folds;
    return cut(ratings, hold_out_entries(ratings, begin, end, context), spec, context);
  };
  return {folds, make_fold, spec};
}

Parts assign_parts(const Ratings& ratings, const Settings& settings, const Context& context) {
  const std::string& name = settings.name();
  if (name == "last") return hold_out_last(ratings, settings.integer("n"), context);
  const double test = settings.real("test");
  if (name == "users") return hold_out_users(ratings, test, settings.real("history"), context);
  if (name == "items") return hold_out_items(ratings, test, context);
  if (name == "time") return hold_out_latest(ratings, share_of(ratings.size(), test), context);
  return hold_out_entries(ratings, 0, share_of(ratings.size(), test), context);
}

}  // namespace

Split::Split(Fold fold, std::string spec)
    : Split(
          1, [only = std::move(fold)](std::size_t, const Context&) { return only; },
          std::move(spec)) {}

Split::Split(std::size_t size, MakeFold make_fold, std::string spec)
    : size_(size), make_fold_(std::move(make_fold)), spec_(std::move(spec)) {}

Fold Split::fold(std::size_t number, const Context& context) const {
  if (number >= size_) {
    fail(ErrorCode::invalid_argument, "fold {} was asked of a split with {}, counted from 0",
         number, size_);
  }
  return make_fold_(number, context);
}

std::span<const SplitKind> split_kinds() {
  static const std::vector<SplitKind> kinds{
      {"holdout",
       "Test on ratings drawn at random.",
       {share("test", "0.2", "The share of the ratings to test on.")}},
      {"kfold",
       "Cross-validate: test each rating in one of several random folds.",
       {{"folds", integers(2, max_folds), "5", {}, "The number of folds."}}},
      {"given",
       "Use the folds that a folder holds.",
       {{"fold", integers(1, max_folds), "all", {}, "The one fold to use, counted from 1."}}},
      {"last",
       "Test on each user's latest ratings.",
       {{"n", integers(1, 1e6), "1", {}, "How many. A user with no more than that only trains."}}},
      {"time",
       "Train on the past and test on the future.",
       {share("test", "0.2", "The share of the ratings to test on.")}},
      {"users",
       "Test on users whom training never sees.",
       {share("test", "0.2", "The share to hold out, of the users with two ratings or more."),
        share("history", "0.8", "The share of their ratings that they reveal to the model.")}},
      {"items",
       "Test on items that have no rating in training.",
       {share("test", "0.2", "The share of the items to hold out.")}},
  };
  return kinds;
}

const SplitKind& split_kind(std::string_view spec) {
  const std::string name = spec_name(spec);
  const auto kind = std::ranges::find(split_kinds(), name, &SplitKind::name);
  if (kind == split_kinds().end()) {
    std::vector<std::string> names;
    for (const SplitKind& known : split_kinds()) names.push_back(known.name);
    fail(ErrorCode::invalid_argument, "unknown split '{}'.{} The splits are {}.", name,
         did_you_mean(name, names), join(names, ", "));
  }
  const Settings settings(spec, kind->parameters);
  for (const Parameter& parameter : kind->parameters) {
    if (parameter.domain.kind == Domain::Kind::real && settings.real(parameter.name) == 1) {
      fail(ErrorCode::invalid_argument, "{}: {} is a share, and must be below 1", name,
           parameter.name);
    }
  }
  return *kind;
}

Split split(const Ratings& ratings, std::string_view spec, const Context& context) {
  const Settings settings = parse(spec);
  if (settings.name() == "given") {
    fail(ErrorCode::invalid_argument, "the split 'given' takes a folder that holds its own folds");
  }
  require_memory_for_fold(ratings, context);
  if (settings.name() == "kfold") return cross_validation(ratings, settings, context.seed);
  const Parts parts = assign_parts(ratings, settings, context);
  return Split(cut(ratings, parts, settings.spec(), context), settings.spec());
}

}  // namespace sparserec
