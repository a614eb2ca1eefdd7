#include "data/log.hpp"

#include <algorithm>
#include <utility>

#include "base/fail.hpp"
#include "base/memory.hpp"
#include "data/counts.hpp"
#include "data/footprint.hpp"
#include "data/interpret.hpp"
#include "data/repeats.hpp"

namespace sparserec {
namespace {

/// Applies ZeroMeans::unrated, if that was asked for. As a count, an unrated event is 1.
void mark_unrated(Log& log, const ValueOptions& options, const Context& context) {
  const bool is_zero_unrated = options.zero == ZeroMeans::unrated;
  if (!is_zero_unrated && log.feedback != Feedback::implicit) return;
  const float mark = log.feedback == Feedback::implicit ? 1 : unrated;
  const std::span<float> values = log.events.entries.values;
  parallel_for(context, values.size(), 1 << 16, [&](Block block) {
    for (float& value : values.subspan(block.begin, block.size())) {
      if ((is_zero_unrated && value == 0) || !is_rated(value)) value = mark;
    }
  });
}

Ratings::Contents merge(Log log, const ValueOptions& options, const Context& context) {
  validate(options);
  mark_unrated(log, options, context);
  Ratings::Contents contents{log.users, log.items};
  contents.interpretation.feedback = log.feedback;
  contents.options = options;
  contents.metadata = std::move(log.metadata);
  contents.provenance = std::move(log.provenance);
  const auto require_room_for_copy = [&] {
    require_memory(context,
                   footprint(log.users.texts()) + footprint(log.items.texts()) +
                       (contents.log ? 3 : 2) * footprint(log.events.view()),
                   "merging the repeats");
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

Fold make_fold(Log train, Log test, const ValueOptions& options, const Context& context) {
  const Ratings training = make_ratings(std::move(train), options, context);
  Ratings::Contents later = merge(std::move(test), options, context);
  later.interpretation = training.interpretation();
  later.provenance.doubts = training.provenance().doubts;

  const SparseView tested = later.merged.entries;
  std::vector<std::uint8_t> is_new(tested.entries());
  for_each_entry(tested, context, [&](Index user, Offset at) {
    is_new[at] = find_entry(training.matrix().row(user), tested.indices[at]) ? 0 : 1;
  });
  const Offset repeats = total_count(std::ranges::count(is_new, 0), context);
  if (repeats == 0) return {training, Ratings(std::move(later), context)};
  later.provenance.notes.push_back(repeats_notice(repeats));
  const Ratings whole(std::move(later), context);
  return {.train = training, .test = whole.select(is_new, context), .with_repeats = whole};
}

Message repeats_notice(Offset repeats) {
  return fmt::format(
      "pairs that are in both the training and the test part: {}. They are left out of the test, "
      "unless ⟦keep_seen⟧ lets repeats count",
      repeats);
}

}  // namespace sparserec
