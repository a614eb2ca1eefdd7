#include "data/log_builder.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "base/fail.hpp"
#include "base/large_vector.hpp"
#include "base/loops.hpp"
#include "base/memory.hpp"
#include "linalg/counting_sort.hpp"

namespace sparserec {
namespace {

constexpr double peak_bytes_per_entry = 20;

/// Neighbouring entries with one id that its table lacks, as a new user's are.
struct NewId {
  std::string_view id;
  std::span<Index> codes;
};

std::vector<NewId> look_up(const IdTable& table, std::span<const std::string_view> ids,
                           std::span<Index> codes) {
  table.find(ids, codes);
  std::vector<NewId> found;
  for (std::size_t i = 0, end = 1; i < ids.size(); i = end++) {
    if (codes[i] != IdTable::absent) continue;
    const auto is_same = [&](std::string_view id) {
      return id.size() == ids[i].size() && (id.data() == ids[i].data() || id == ids[i]);
    };
    while (end < ids.size() && is_same(ids[end])) ++end;
    found.push_back({ids[i], codes.subspan(i, end - i)});
  }
  return found;
}

void insert(IdTable& table, std::span<const std::vector<NewId>> batches) {
  for (const std::vector<NewId>& batch : batches) {
    for (const NewId& each : batch) std::ranges::fill(each.codes, table.insert(each.id));
  }
}

/// Room that is set aside takes no memory until it is written, and it saves moving the column. The
/// column runs ahead of its entries, up to halfway to the expected end, so that its pages come many
/// at a time.
template <class T>
void grow(std::vector<T>& column, Offset size, std::optional<double> expected,
          const Context& context) {
  if (size <= column.size()) return;
  const double now = size;
  if (size > column.capacity()) {
    column.reserve(expected ? std::clamp(1.1 * *expected, 1.25 * now, std::max(4 * now, 2.5e8))
                            : 2 * now);
  }
  const double ahead = std::min(
      {(now + expected.value_or(now)) / 2, 16 * now, memory_left(context) / peak_bytes_per_entry});
  resize_large(column, std::clamp<Offset>(ahead, size, column.capacity()), context);
}

Ids codes_to_indices(IdTable& table, std::span<Index> codes, const Context& context) {
  const IdTable::Sorted sorted = std::exchange(table, {}).sorted();
  parallel_for(context, codes.size(), 1 << 16, [&](Block block) {
    for (Index& code : codes.subspan(block.begin, block.size())) code = sorted.index_of_code[code];
  });
  return sorted.ids;
}

bool is_sorted(std::span<const Index> values, const Context& context) {
  return parallel_sum<std::size_t>(context, values.size(), 1 << 16, [&](Block block) {
           const std::size_t end = std::min(block.end + 1, values.size());
           return !std::is_sorted(values.begin() + block.begin, values.begin() + end);
         }) == 0;
}

/// Puts columns of entries in order of user, one at a time, so that only one is ever held twice.
class UserGrouping {
 public:
  UserGrouping(std::span<const Index> users, Index user_count, const Context& context)
      : context_(context),
        users_(users),
        grain_(block_count(users.size(),
                           CountingSort::stripes_for(users.size(), user_count, context))),
        sort_(block_count(users.size(), grain_), user_count, context,
              [&](std::size_t stripe, std::span<Offset> counts) {
                const std::span<const Index> rest = users.subspan(stripe * grain_);
                for (const Index user : rest.first(std::min(grain_, rest.size()))) ++counts[user];
              }) {}

  const std::vector<Offset>& offsets() const { return sort_.offsets; }

  template <class T>
  void apply(std::vector<T>& column) const {
    std::vector<T> grouped = large_vector<T>(column.size(), context_);
    parallel_for(context_, column.size(), grain_, [&](Block stripe) {
      std::vector<Offset> next = sort_.places[stripe.number];
      for (Offset at = stripe.begin; at < stripe.end; ++at)
        grouped[next[users_[at]]++] = column[at];
    });
    column = std::move(grouped);
  }

 private:
  const Context& context_;
  std::span<const Index> users_;
  std::size_t grain_;
  CountingSort sort_;
};

}  // namespace

void RawEntries::clear() {
  users.clear();
  items.clear();
  values.clear();
  times.clear();
  spelt_.clear();
}

// Most ids have been seen before, so all threads look them up, and one inserts the rest.
void LogBuilder::add(std::span<const RawEntries> batches, const Progress& progress) {
  std::vector<Offset> starts{size()};
  for (const RawEntries& batch : batches) {
    const std::pair part(inputs_, batch.part);
    if (runs_.empty() || runs_.back().part != part) runs_.push_back({part, starts.back()});
    runs_.back().size += batch.values.size();
    starts.push_back(starts.back() + batch.values.size());
    has_times_ &= batch.times.size() == batch.values.size();
  }
  size_ = starts.back();
  largest_batch_ = std::max(largest_batch_, size_ - starts.front());
  require_room();
  std::optional<double> expected;
  if (progress.done > 0 && progress.total > 0) {
    expected = earlier_inputs_ + 1.0 * (size_ - earlier_inputs_) * progress.total / progress.done;
  }
  grow(users_, size_, expected, context_);
  grow(items_, size_, expected, context_);
  grow(values_, size_, expected, context_);
  grow(times_, has_times_ ? size_ : 0, expected, context_);

  std::vector<std::vector<NewId>> new_users(batches.size());
  std::vector<std::vector<NewId>> new_items(batches.size());
  parallel_for(context_, batches.size(), 1, [&](Block block) {
    const RawEntries& batch = batches[block.number];
    const Offset start = starts[block.number];
    new_users[block.number] = look_up(user_ids_, batch.users, std::span(users_).subspan(start));
    new_items[block.number] = look_up(item_ids_, batch.items, std::span(items_).subspan(start));
    std::ranges::copy(batch.values, values_.begin() + start);
    if (has_times_) std::ranges::copy(batch.times, times_.begin() + start);
  });
  insert(user_ids_, new_users);
  insert(item_ids_, new_items);
  require_room();
}

// The peak comes while a batch is parsed, while a table of ids is sorted, or while a column is
// grouped by user.
void LogBuilder::require_room() const {
  constexpr double bytes_in_batch = 96;  // An entry's text, its RawEntries and a NewId.
  const double columns = (has_times_ ? 16.0 : 12.0) * size_;
  const double sorting = std::max(user_ids_.sorting_bytes(), item_ids_.sorting_bytes());
  const double passing = std::max(sorting, 4.0 * size_) + bytes_in_batch * largest_batch_;
  require_memory(context_, columns + user_ids_.bytes() + item_ids_.bytes() + passing,
                 fmt::format("reading {} ratings or more", size_));
}

// Parts that are read side by side arrive interleaved. Each run's pages go as soon as it has moved,
// so this takes next to no memory.
void LogBuilder::put_parts_in_order() {
  if (std::ranges::is_sorted(runs_, {}, &Run::part)) return;
  std::ranges::stable_sort(runs_, {}, &Run::part);
  const auto reorder = [&]<class T>(std::vector<T>& column) {
    if (column.empty()) return;
    std::vector<T> ordered;
    ordered.reserve(column.size());
    prefer_huge_pages(ordered.data(), column.size() * sizeof(T));
    for (const Run& run : runs_) {
      const std::span<T> entries = std::span(column).subspan(run.begin, run.size);
      ordered.insert(ordered.end(), entries.begin(), entries.end());
      discard_pages(entries.data(), entries.size_bytes());
    }
    column = std::move(ordered);
  };
  const std::array whole_numbers{&users_, &items_, &times_};
  parallel_each(context_, whole_numbers.size() + 1, 1, [&](std::size_t i) {
    i < whole_numbers.size() ? reorder(*whole_numbers[i]) : reorder(values_);
  });
}

Log LogBuilder::finish(Feedback feedback) && {
  users_.resize(size_);
  items_.resize(size_);
  values_.resize(size_);
  times_.resize(has_times_ ? size_ : 0);
  put_parts_in_order();
  Log log{codes_to_indices(user_ids_, users_, context_),
          codes_to_indices(item_ids_, items_, context_)};
  std::vector<Offset> offsets(log.users.size() + Offset{1});
  if (is_sorted(users_, context_)) {
    parallel_each(context_, offsets.size(), 1024, [&](std::size_t user) {
      offsets[user] = std::ranges::lower_bound(users_, user) - users_.begin();
    });
  } else {
    const UserGrouping grouping(users_, log.users.size(), context_);
    grouping.apply(items_);
    grouping.apply(values_);
    grouping.apply(times_);
    offsets = grouping.offsets();
  }
  users_ = std::vector<Index>();

  log.events = {{log.users.size(), log.items.size(), std::move(offsets), std::move(items_),
                 std::move(values_)},
                std::move(times_)};
  log.feedback = feedback;
  return log;
}

}  // namespace sparserec
