#include "data/ratings_builder.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "base/fail.hpp"
#include "base/memory.hpp"
#include "base/parallel.hpp"
#include "linalg/csr.hpp"

namespace sparserec {
namespace {

constexpr double peak_bytes_per_entry = 20;

void insert_absent(IdTable& table, std::span<const std::string_view> ids, std::span<Index> codes) {
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (codes[i] == IdTable::absent) codes[i] = table.insert(ids[i]);
  }
}

/// Room that is set aside takes no memory until it is written, and it saves moving the column.
template <class T>
void grow(std::vector<T>& column, Offset size, const Progress& progress, const Context& context) {
  if (size > column.capacity()) {
    const double expected = 1.1 * progress.total / std::max<std::uint64_t>(progress.done, 1);
    const double factor = progress.total == 0 ? 2 : std::clamp(expected, 1.25, 64.0);
    column.reserve(static_cast<Offset>(size * factor));
  }
  resize_large(column, size, context);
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

/// A stable counting sort. Each thread reads every entry's user, and moves those of its own stripe.
template <class T>
std::vector<T> group_by_user(const std::vector<T>& column, std::span<const Index> users,
                             std::vector<Offset> next, const Context& context) {
  std::vector<T> grouped;
  resize_large(grouped, column.size(), context);
  parallel_for(context, next.size(), 1 + next.size() / worker_count(context), [&](Block stripe) {
    std::array<Offset, 1024> own{};
    for (Offset first = 0; first < column.size(); first += own.size()) {
      const Offset end = std::min<Offset>(first + own.size(), column.size());
      std::size_t count = 0;
      for (Offset at = first; at < end; ++at) {  // No branch: it would be a coin toss.
        own[count] = at;
        count += users[at] - stripe.begin < stripe.size() ? 1 : 0;
      }
      for (const Offset at : std::span(own).first(count)) grouped[next[users[at]]++] = column[at];
    }
  });
  return grouped;
}

/// Puts a row's entries in order of item, and merges those of one item.
class RowSorter {
 public:
  /// Returns how many entries are left, at the front of the row.
  Index sort(std::span<Index> items, std::span<float> values, std::span<Time> times,
             Feedback feedback) {
    if (std::ranges::adjacent_find(items, std::greater_equal()) == items.end()) return items.size();
    order_.resize(items.size());
    for (std::size_t i = 0; i < items.size(); ++i) order_[i] = std::uint64_t{items[i]} << 32 | i;
    sort_order(std::ranges::max(items));
    values_.assign(values.begin(), values.end());
    times_.assign(times.begin(), times.end());

    Index size = 0;
    for (std::size_t run = 0; run < order_.size(); ++size) {
      items[size] = order_[run] >> 32;
      Index latest = static_cast<Index>(order_[run]);
      double sum = 0;
      for (; run < order_.size() && order_[run] >> 32 == items[size]; ++run) {
        const auto position = static_cast<Index>(order_[run]);
        if (times.empty() || times_[position] >= times_[latest]) latest = position;
        sum += values_[position];
      }
      constexpr double largest = std::numeric_limits<float>::max();
      values[size] = feedback == Feedback::implicit
                         ? static_cast<float>(std::clamp(sum, -largest, largest))
                         : values_[latest];
      if (!times.empty()) times[size] = times_[latest];
    }
    return size;
  }

 private:
  /// By radix, a byte of the item at a time, unless the row is too short to pay for the counting.
  void sort_order(std::uint64_t largest_item) {
    if (order_.size() < 24) return std::sort(order_.begin(), order_.end());
    spare_.resize(order_.size());
    for (int shift = 0; largest_item >> shift > 0; shift += 8) {
      const auto digit = [&](std::uint64_t key) { return key >> 32 >> shift & 0xFF; };
      std::array<Index, 256> next{};
      for (const std::uint64_t key : order_) ++next[digit(key)];
      Index total = 0;
      for (Index& count : next) total += std::exchange(count, total);
      for (const std::uint64_t key : order_) spare_[next[digit(key)]++] = key;
      order_.swap(spare_);
    }
  }

  std::vector<std::uint64_t> order_;  // Item, then position in the row.
  std::vector<std::uint64_t> spare_;
  std::vector<float> values_;
  std::vector<Time> times_;
};

/// Keeps the first sizes[r] entries of each row r.
template <class T>
void close_gaps(std::vector<T>& entries, std::span<const Offset> offsets,
                std::span<const Index> sizes) {
  if (entries.empty()) return;
  Offset end = 0;
  for (std::size_t row = 0; row < sizes.size(); ++row) {
    for (Index i = 0; i < sizes[row]; ++i) entries[end++] = entries[offsets[row] + i];
  }
  entries.resize(end);
}

}  // namespace

void sort_rows(Ratings::Contents& contents, Feedback feedback, const Context& context) {
  SparseMatrix& matrix = contents.matrix;
  std::vector<Index> sizes(matrix.rows);
  PerWorker<RowSorter> sorters(context);
  parallel_for(context, matrix.rows, row_grain(matrix), [&](Block block) {
    for (std::size_t row = block.begin; row < block.end; ++row) {
      const Offset size = matrix.offsets[row + 1] - matrix.offsets[row];
      if (size > std::numeric_limits<Index>::max()) {
        fail(ErrorCode::bad_data, "user '{}' has {} rows, which is more than one user may have",
             contents.users[row], size);
      }
      const auto of_row = [&](auto& all) {
        return all.empty() ? std::span(all) : std::span(all).subspan(matrix.offsets[row], size);
      };
      sizes[row] = sorters.get(block).sort(of_row(matrix.indices), of_row(matrix.values),
                                           of_row(contents.times), feedback);
    }
  });

  contents.provenance.duplicates =
      matrix.entries() - std::accumulate(sizes.begin(), sizes.end(), Offset{0});
  if (contents.provenance.duplicates == 0) return;
  close_gaps(matrix.indices, matrix.offsets, sizes);
  close_gaps(matrix.values, matrix.offsets, sizes);
  close_gaps(contents.times, matrix.offsets, sizes);
  for (Index row = 0; row < matrix.rows; ++row) {
    matrix.offsets[row + 1] = matrix.offsets[row] + sizes[row];
  }
}

void RawEntries::clear() {
  users.clear();
  items.clear();
  values.clear();
  times.clear();
  spelt_.clear();
}

// Most ids have been seen before, so all threads look them up, and one inserts the rest.
void RatingsBuilder::add(std::span<const RawEntries> batches, const Progress& progress) {
  std::vector<Offset> starts{size()};
  bool has_times = times_.size() == size();
  for (const RawEntries& batch : batches) {
    starts.push_back(starts.back() + batch.values.size());
    has_times &= batch.times.size() == batch.values.size();
  }
  const Offset total = starts.back();
  require_memory(context_, peak_bytes_per_entry * total + user_ids_.bytes() + item_ids_.bytes(),
                 fmt::format("reading {} ratings or more", total));
  grow(users_, total, progress, context_);
  grow(items_, total, progress, context_);
  grow(values_, total, progress, context_);
  grow(times_, has_times ? total : 0, progress, context_);

  parallel_for(context_, batches.size(), 1, [&](Block block) {
    const RawEntries& batch = batches[block.number];
    const Offset start = starts[block.number];
    user_ids_.find(batch.users, std::span(users_).subspan(start));
    item_ids_.find(batch.items, std::span(items_).subspan(start));
    std::ranges::copy(batch.values, values_.begin() + start);
    if (has_times) std::ranges::copy(batch.times, times_.begin() + start);
  });
  for (std::size_t i = 0; i < batches.size(); ++i) {
    insert_absent(user_ids_, batches[i].users, std::span(users_).subspan(starts[i]));
    insert_absent(item_ids_, batches[i].items, std::span(items_).subspan(starts[i]));
  }
}

Ratings::Contents RatingsBuilder::finish(Feedback feedback) && {
  Ratings::Contents contents{codes_to_indices(user_ids_, users_, context_),
                             codes_to_indices(item_ids_, items_, context_)};
  std::vector<Offset> offsets(contents.users.size() + Offset{1});
  if (is_sorted(users_, context_)) {
    parallel_for(context_, offsets.size(), 1024, [&](Block block) {
      for (std::size_t user = block.begin; user < block.end; ++user) {
        offsets[user] = std::ranges::lower_bound(users_, user) - users_.begin();
      }
    });
  } else {
    for (const Index user : users_) ++offsets[user + 1];
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
    items_ = group_by_user(items_, users_, offsets, context_);
    values_ = group_by_user(values_, users_, offsets, context_);
    times_ = group_by_user(times_, users_, offsets, context_);
  }
  users_ = std::vector<Index>();

  contents.matrix = {contents.users.size(), contents.items.size(), std::move(offsets),
                     std::move(items_), std::move(values_)};
  contents.times = std::move(times_);
  contents.interpretation.feedback = feedback;
  sort_rows(contents, feedback, context_);
  return contents;
}

}  // namespace sparserec
