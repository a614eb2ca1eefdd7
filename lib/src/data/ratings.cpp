#include "sparserec/ratings.hpp"

#include <algorithm>
#include <utility>

#include "base/fail.hpp"
#include "data/events.hpp"
#include "linalg/csr.hpp"

namespace sparserec {

bool ItemMetadata::describes(Index item) const {
  return std::ranges::any_of(fields,
                             [&](const ItemField& field) { return !field.values[item].empty(); });
}

Texts ItemMetadata::titles() const {
  const auto found = std::ranges::find(fields, "title", &ItemField::name);
  return found == fields.end() ? Texts() : found->values;
}

Ratings::Ratings(Contents contents, const Context& context)
    : contents_(std::make_shared<const Contents>(std::move(contents))) {
  const auto require_equal = [](Offset have, Offset need, std::string_view what) {
    if (have != need) fail(ErrorCode::bad_data, "ratings need {} {}; got {}", need, what, have);
  };
  validate_structure(matrix(), context);
  if (contents_->log) validate_events(events(), context);
  for (const SparseView entries : {matrix(), events().entries}) {
    require_equal(users().size(), entries.rows, "user ids");
    require_equal(items().size(), entries.columns, "item ids");
  }
  if (!times().empty()) require_equal(times().size(), size(), "times");
  for (const std::vector<ItemField>* fields : {&metadata().fields, &metadata().numbers}) {
    for (const ItemField& field : *fields)
      require_equal(field.values.size(), items().size(), "values of " + field.name);
  }
}

Ratings Ratings::merged() const {
  const auto contents = std::make_shared<Contents>(*contents_);
  contents->log.reset();
  contents->gross.reset();
  contents->options.ordered = false;
  Ratings copy = *this;
  copy.contents_ = contents;
  return copy;
}

Ratings Ratings::select(std::span<const std::uint8_t> keep, const Context& context) const {
  if (keep.size() != size()) {
    fail(ErrorCode::invalid_argument, "select needs a flag for each of {} entries; got {}", size(),
         keep.size());
  }
  const auto kept = std::make_shared<Contents>(*contents_);
  kept->gross.reset();
  kept->merged = select_events(kept->merged, keep, context).share();
  if (kept->log) {
    const SparseView log = events().entries;
    std::vector<std::uint8_t> keep_events(log.entries());
    for_each_entry(log, context, [&](Index user, Offset at) {
      const auto place = find_entry(matrix().row(user), log.indices[at]);
      keep_events[at] = place ? keep[matrix().offsets[user] + *place] : 0;
    });
    kept->log = select_events(events(), keep_events, context).share();
  }
  Ratings part = *this;
  part.contents_ = kept;
  return part;
}

Ratings Ratings::rated(const Context& context) const {
  const std::span<const float> values = matrix().values;
  const auto with_value = parallel_sum<Offset>(context, size(), 1 << 16, [&](Block block) {
    return std::ranges::count_if(values.subspan(block.begin, block.size()),
                                 [](float value) { return is_rated(value); });
  });
  if (with_value == size()) return *this;
  std::vector<std::uint8_t> keep(size());
  std::ranges::transform(values, keep.begin(), is_rated);
  return select(keep, context);
}

}  // namespace sparserec
