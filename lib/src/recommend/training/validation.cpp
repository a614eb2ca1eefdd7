#include "recommend/training/validation.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "base/all_reduce.hpp"
#include "base/fail.hpp"
#include "base/random.hpp"
#include "data/events.hpp"
#include "data/gather.hpp"
#include "data/reindex.hpp"
#include "data/split_rules.hpp"
#include "data/windows.hpp"
#include "linalg/csr.hpp"
#include "recommend/sizes.hpp"
#include "recommend/training/epochs.hpp"

namespace sparserec {
namespace {

constexpr double most_validation_events = 4e6;

/// One window's trends are much a matter of chance, unless it is large.
int window_count(Offset events) { return events < 500'000 ? 5 : events < 2'000'000 ? 3 : 1; }

double sampled_share(const TrainingData& data) {
  return std::min(1.0, most_validation_events / data.event_count());
}

Ratings sample_of_users(const Ratings& ratings, double share, const Context& context) {
  if (share == 1) return ratings;
  const Random random(context.seed, "validation sample");
  const Offset first = shard_of(context, ratings.users().size()).first;
  const auto sample = [&](const Events& events) {
    std::vector<std::uint8_t> keep = large_vector<std::uint8_t>(events.size(), context);
    for_each_row(events.entries, context, [&](Index user) {
      if (random.at(first + user).uniform() < share)
        std::fill_n(keep.begin() + events.entries.offsets[user], events.entries.row_size(user), 1);
    });
    return select_events(events, keep, context).share();
  };
  Ratings::Contents contents = ratings.contents();
  contents.gross.reset();
  contents.merged = sample(contents.merged);
  if (contents.log) contents.log = sample(*contents.log);
  return narrow(
      Ratings(std::move(contents), context), [](Index /*item*/) { return true; }, context);
}

/// Nothing, where the data is too small for the cut.
template <class Cut>
auto unless_too_small(const Cut& cut) -> std::optional<decltype(cut())> {
  try {
    return cut();
  } catch (const Error& error) {
    if (error.code() != ErrorCode::bad_data) throw;
    return std::nullopt;
  }
}

}  // namespace

std::vector<Parameter> with_validation_parameters(std::vector<Parameter> parameters) {
  parameters.push_back({.name = "split",
                        .domain = one_of({"backtest", "holdout", "last"}),
                        .default_value = "auto",
                        .help = "how the training data is cut to learn the weights"});
  parameters.push_back({.name = "validation",
                        .domain = positive_reals(0.5),
                        .default_value = "0.15",
                        .help = "share of the training data in that holdout"});
  parameters.push_back(
      {.name = "users",
       .domain = integers(0, 1e6),
       .default_value = "auto",
       .help = "the most users whose lists the weights are learnt on; 0 keeps the priors"});
  return parameters;
}

bool has_returning_users(const TrainingData& data) {
  return data.has_times() && !are_sessions(data.all().events(), data.context());
}

void resolve_validation(Settings& settings, const TrainingData& data, bool may_backtest) {
  const Ratings& ratings = data.all();
  const bool can_cut = has_order(ratings, data.context()) && !has_lost_repeats(ratings);
  using enum Outlook::Kind;
  const Outlook::Kind outlook = can_cut ? data.uses().outlook.kind : anywhere;
  if (outlook == next_event || (outlook == future && !has_returning_users(data)))
    settings.resolve("split", "last");
  if (outlook == future && may_backtest && data.has_times()) settings.resolve("split", "backtest");
  settings.resolve("split", "holdout");

  const std::string& split = settings.text("split");
  if (split == "holdout" || (can_cut && (split == "last" || data.has_times()))) return;
  fail(ErrorCode::bad_data,
       "{}: split={} needs events whose times differ, with their repeats. Give split=holdout",
       settings.name(), split);
}

ValidationFolds::ValidationFolds(const Settings& settings, const TrainingData& data, double days,
                                 const Context& context)
    : context_(on_this_process(context)), share_(sampled_share(data)) {
  context_.notice = nullptr;
  if (settings.integer("users") == 0) return;
  const Ratings sample = gather_users(sample_of_users(data.all(), share_, context), context);
  events_ = sample.events().size();
  std::string spec = settings.text("split");
  if (spec == "holdout") {
    if (std::optional<Fold> fold = cut_validation(sample, settings.real("validation"), context_))
      split_.emplace(std::move(*fold), spec);
    return;
  }
  if (spec == "backtest") {
    spec += fmt::format(":windows={}", window_count(events_));
    if (days > 0) spec += fmt::format(",days={}", days);
  }
  split_ = unless_too_small([&] { return split(sample, spec, context_); });
}

std::optional<Fold> ValidationFolds::fold(std::size_t number) const {
  std::optional<Fold> fold =
      unless_too_small([&] { return split_.value().fold(number, context_); });
  const bool is_too_early =
      fold && number + 1 < size() && 2 * fold->train.events().size() < events_;
  return is_too_early ? std::nullopt : fold;
}

double ValidationFolds::memory(const TrainingData& data) {
  const double share = sampled_share(data);
  const double processes = is_distributed(data.context()) ? data.context().cluster->size() : 1;
  return (share < 1 || processes > 1 ? 2 * share : 1) * processes * validation_memory(data);
}

}  // namespace sparserec
