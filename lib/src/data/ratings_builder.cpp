#include "data/ratings_builder.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/fail.hpp"
#include "base/memory.hpp"
#include "base/parallel.hpp"
#include "linalg/csr.hpp"

namespace sparserec {
namespace {

constexpr double peak_bytes_per_entry = 28;

void insert_absent(IdTable& table, std::span<const std::string_view> ids, std::span<Index> codes) {
  for (std::size_t i = 0; i < codes.size(); ++i) {
    if (codes[i] == IdTable::absent) codes[i] = table.insert(ids[i]);
  }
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
    std::ranges::sort(order_);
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
  std::vector<std::uint64_t> order_;  // Item, then position in the row.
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

}  // namespace

void RawEntries::clear() {
  users.clear();
  items.clear();
  values.clear();
  times.clear();
  spelt_.clear();
}

// Most ids have been seen before, so all threads look them up, and one inserts the rest.
void RatingsBuilder::add(std::span<const RawEntries> batches) {
  for (const RawEntries& batch : batches) size_ += batch.values.size();
  require_memory(context_, peak_bytes_per_entry * size_ + users_.bytes() + items_.bytes(),
                 fmt::format("reading {} ratings or more", size_));
  parts_.resize(parts_.size() + batches.size());
  const std::span<Part> parts = std::span(parts_).last(batches.size());
  parallel_for(context_, batches.size(), 1, [&](Block block) {
    const RawEntries& batch = batches[block.number];
    parts[block.number] = {users_.find(batch.users), items_.find(batch.items), batch.values,
                           batch.times};
  });
  for (std::size_t i = 0; i < batches.size(); ++i) {
    insert_absent(users_, batches[i].users, parts[i].users);
    insert_absent(items_, batches[i].items, parts[i].items);
  }
}

void RatingsBuilder::index_ids(Ratings::Contents& contents) {
  const IdTable::Sorted users = std::exchange(users_, {}).sorted();
  const IdTable::Sorted items = std::exchange(items_, {}).sorted();
  parallel_for(context_, parts_.size(), 1, [&](Block block) {
    for (Index& user : parts_[block.number].users) user = users.index_of_code[user];
    for (Index& item : parts_[block.number].items) item = items.index_of_code[item];
  });
  contents.users = users.ids;
  contents.items = items.ids;
}

// A stable counting sort. Each thread reads every entry's user, and moves those of its own stripe.
void RatingsBuilder::group_by_user(Ratings::Contents& contents) const {
  SparseMatrix& matrix = contents.matrix;
  matrix = {contents.users.size(), contents.items.size()};
  matrix.offsets.resize(matrix.rows + Offset{1});
  for (const Part& part : parts_) {
    for (const Index user : part.users) ++matrix.offsets[user + 1];
  }
  std::partial_sum(matrix.offsets.begin(), matrix.offsets.end(), matrix.offsets.begin());
  matrix.indices.resize(size_);
  matrix.values.resize(size_);
  const bool has_times = std::ranges::all_of(
      parts_, [](const Part& part) { return part.times.size() == part.values.size(); });
  contents.times.resize(has_times ? size_ : 0);

  std::vector<Offset> next = matrix.offsets;
  parallel_for(context_, matrix.rows, 1 + matrix.rows / worker_count(context_), [&](Block stripe) {
    std::vector<Index> own;
    for (const Part& part : parts_) {
      own.resize(part.users.size());
      std::size_t count = 0;
      for (Index i = 0; i < own.size(); ++i) {  // No branch: it would be a coin toss.
        own[count] = i;
        count += part.users[i] - stripe.begin < stripe.size() ? 1 : 0;
      }
      for (const Index i : std::span(own).first(count)) {
        const Offset to = next[part.users[i]]++;
        matrix.indices[to] = part.items[i];
        matrix.values[to] = part.values[i];
        if (has_times) contents.times[to] = part.times[i];
      }
    }
  });
}

Ratings::Contents RatingsBuilder::finish(Feedback feedback) && {
  Ratings::Contents contents;
  contents.interpretation.feedback = feedback;
  index_ids(contents);
  group_by_user(contents);
  parts_.clear();
  sort_rows(contents, feedback, context_);
  return contents;
}

}  // namespace sparserec
