#include "data/log.hpp"

#include <algorithm>
#include <utility>

#include "base/fail.hpp"
#include "base/memory.hpp"
#include "base/strings.hpp"
#include "data/counts.hpp"
#include "data/footprint.hpp"
#include "data/interpret.hpp"
#include "data/repeats.hpp"
#include "data/returns.hpp"

namespace sparserec {
namespace {

/// Applies the marks for no rating that the options give. As a count, an unrated event is 1.
void mark_unrated(Log& log, const ValueOptions& options, const Context& context) {
  // NaN equals no value.
  const float zero = options.zero == ZeroMeans::unrated ? 0 : unrated;
  const auto named = static_cast<float>(parse_number(options.unrated.value_or("")).value_or(zero));
  if (!is_rated(named) && log.feedback != Feedback::implicit) return;
  const float mark = log.feedback == Feedback::implicit ? 1 : unrated;
  const std::span<float> values = log.events.entries.values;
  parallel_for(context, values.size(), 1 << 16, [&](Block block) {
    for (float& value : values.subspan(block.begin, block.size())) {
      if (value == zero || value == named || !is_rated(value)) value = mark;
    }
  });
}

void require_room_for_copies(const Log& log, double copies, std::string_view task,
                             const Context& context) {
  require_memory(context,
                 footprint(log.users.texts()) + footprint(log.items.texts()) +
                     copies * footprint(log.events.view()),
                 task);
}

/// Returns the log as it was, if a split by time could need it.
std::shared_ptr<const Ratings::Gross> remove_returns(Log& log, const ValueOptions& options,
                                                     const Context& context) {
  if (!options.returns || log.feedback != Feedback::implicit) return nullptr;
  log.provenance.returns = count_returns(log.events.view(), context);
  if (log.provenance.returns == 0) return nullptr;
  const bool keeps_gross = options.returns == Returns::net &&
                           (options.ordered || total_count(log.events.times.size(), context) > 0);
  require_room_for_copies(log, keeps_gross ? 3.1 : 2.1, "netting the returns", context);
  std::shared_ptr<const Ratings::Gross> gross;
  if (keeps_gross) {
    gross = std::make_shared<const Ratings::Gross>(
        Ratings::Gross{log.users, log.items, EventArrays(log.events).share(), log.metadata});
  }
  log.provenance.notes.push_back(settle_returns(log.events, log.provenance.returns,
                                                *options.returns, options.ordered, context));
  return gross;
}

Ratings::Contents merge(Log log, const ValueOptions& options, const Context& context) {
  validate(options);
  mark_unrated(log, options, context);
  Ratings::Contents contents{log.users, log.items};
  contents.gross = remove_returns(log, options, context);
  contents.interpretation.feedback = log.feedback;
  contents.options = options;
  contents.metadata = std::move(log.metadata);
  contents.provenance = std::move(log.provenance);
  const auto require_room_for_copy = [&] {
    const int copies = 2 + (contents.log ? 1 : 0) + (contents.gross ? 1 : 0);
    require_room_for_copies(log, copies, "merging the repeats", context);
  };
  if (options.ordered) {
    require_room_for_copy();
    contents.log = EventArrays(log.events).share();
  }
  std::vector<Offset> pairs = sort_by_item(log.events, log.feedback, context);
  contents.provenance.duplicates =
      total_count(log.events.entries.entries() - pairs.back(), context);
  if (contents.provenance.duplicates == 0) {
    contents.merged = std::move(log.events).share();
    return contents;
  }
  require_room_for_copy();
  contents.merged =
      merge_repeats(log.events.view(), std::move(pairs), log.feedback, context).share();
  if (!contents.log && total_count(log.events.times.size(), context) > 0)
    contents.log = std::move(log.events).share();
  return contents;
}

}  // namespace

Ratings make_ratings(Log log, const ValueOptions& options, const Context& context) {
  Ratings::Contents contents = merge(std::move(log), options, context);
  interpret(contents, context);
  return Ratings(std::move(contents), context);
}

Fold make_fold(Log train, Log test, std::optional<Log> histories, const ValueOptions& options,
               const Context& context) {
  const Ratings training = make_ratings(std::move(train), options, context);
  const auto merge_like_training = [&](Log log) {
    Ratings::Contents contents = merge(std::move(log), options, context);
    contents.interpretation = training.interpretation();
    contents.provenance.doubts = training.provenance().doubts;
    return contents;
  };
  std::optional<Ratings> revealed;
  if (histories) revealed.emplace(merge_like_training(std::move(*histories)), context);
  Ratings::Contents later = merge_like_training(std::move(test));

  const SparseView tested = later.merged.entries;
  std::vector<std::uint8_t> is_new(tested.entries());
  for_each_entry(tested, context, [&](Index user, Offset at) {
    const auto has = [&](const Ratings& part) {
      return find_entry(part.matrix().row(user), tested.indices[at]).has_value();
    };
    is_new[at] = has(training) || (revealed && has(*revealed)) ? 0 : 1;
  });
  const Offset repeats = total_count(std::ranges::count(is_new, 0), context);
  if (repeats == 0) return {training, Ratings(std::move(later), context), revealed};
  later.provenance.notes.push_back(repeats_notice(repeats));
  const Ratings whole(std::move(later), context);
  return {training, whole.select(is_new, context), revealed, whole};
}

Offset add_repeats(Log& log, const Context& context) {
  std::vector<Offset> pairs = sort_by_item(log.events, Feedback::implicit, context);
  const Offset repeats = log.events.entries.entries() - pairs.back();
  if (repeats == 0) return 0;
  require_room_for_copies(log, 2, "merging the repeats", context);
  log.events = merge_repeats(log.events.view(), std::move(pairs), Feedback::implicit, context);
  return repeats;
}

Message repeats_notice(Offset repeats) {
  return fmt::format(
      "pairs that are in both the training and the test part: {}. They are left out of the test, "
      "unless ⟦keep_seen⟧ lets repeats count",
      repeats);
}

}  // namespace sparserec
