#include "similarity/product_memory.hpp"

#include <algorithm>
#include <vector>

#include "base/all_reduce.hpp"
#include "base/memory.hpp"
#include "base/random.hpp"
#include "linalg/csr.hpp"
#include "similarity/product.hpp"

namespace sparserec {
namespace {

/// Counts partners in the ratings as they lie, since a copy might not fit.
class PartnerCounter {
 public:
  PartnerCounter(SparseView ratings, FunctionRef<bool(float)> counts, const Pairing& pairing)
      : ratings_(ratings), counts_(counts), pairing_(pairing), overlaps_(ratings.columns) {}

  /// A capped row keeps about its share of the lowest hashes.
  void for_each_item(Index user, const auto& visit) const {
    const SparseRow row = ratings_.row(user);
    const bool is_capped = pairing_.max_history > 0 && row.size() > pairing_.max_history;
    for (std::size_t j = 0; j < row.size(); ++j) {
      if (is_capped && 0x1p-64 * scramble(row.indices[j]) * row.size() > pairing_.max_history)
        continue;
      if (counts_(row.values[j])) visit(row.indices[j]);
    }
  }

  /// Of the item that these users have. Work that would reach each item many times stands for all.
  std::size_t partners(std::span<const Index> users) {
    const std::size_t most = std::min<std::size_t>(pairing_.stored, ratings_.columns);
    const double enough = 16.0 * pairing_.min_overlap * ratings_.columns;
    std::size_t found = 0;
    double work = 0;
    for (const Index user : users) {
      for_each_item(user, [&](Index item) {
        if (overlaps_[item]++ == 0) reached_.push_back(item);
        found += overlaps_[item] == pairing_.min_overlap;
        ++work;
      });
      if (work > enough) found = most;
      if (found >= most) break;
    }
    for (const Index item : reached_) overlaps_[item] = 0;
    reached_.clear();
    return std::min(found, most);
  }

 private:
  SparseView ratings_;
  FunctionRef<bool(float)> counts_;
  Pairing pairing_;
  std::vector<Index> overlaps_;
  std::vector<Index> reached_;
};

/// Popular items are likelier to be drawn, and count by the inverse of their chance (Horvitz and
/// Thompson 1952). Drawing at even steps of the chances' sum keeps the error to a few percent.
double sampled_partners(PartnerCounter& counter, SparseView ratings, const Context& context) {
  constexpr double draws = 1000;
  const std::vector<Index> sizes = column_sizes(ratings, context);
  double due = 0.5;
  std::vector<Index> place(ratings.columns, no_index);
  std::vector<double> chances;
  for (Index item = 0; item < ratings.columns; ++item) {
    const double chance =
        std::min(draws / ratings.columns + draws * sizes[item] / (ratings.entries() + 1.0), 1.0);
    due += chance;
    if (due < 1) continue;
    due -= 1;
    place[item] = chances.size();
    chances.push_back(chance);
  }
  std::vector<std::vector<Index>> users(chances.size());
  for (Index user = 0; user < ratings.rows; ++user) {
    counter.for_each_item(user, [&](Index item) {
      if (place[item] != no_index) users[place[item]].push_back(user);
    });
  }
  double total = 0;
  for (std::size_t p = 0; p < users.size(); ++p) total += counter.partners(users[p]) / chances[p];
  return total;
}

}  // namespace

ProductMemory product_memory(SparseView ratings, FunctionRef<bool(float)> counts,
                             const Pairing& pairing, const Context& context) {
  const double items = ratings.columns;
  double entries = items * std::min<double>(pairing.stored, items);
  if (sparse_bytes(items, entries) > memory_left(context) / 64) {
    PartnerCounter counter(ratings, counts, pairing);
    entries = sampled_partners(counter, ratings, context);
  }
  // Each process ends with the partners that all of them see.
  entries =
      std::min(sum_over_ranks(context, entries), items * std::min<double>(pairing.stored, items));
  double tiles = 0;
  for (Index user = 0; user < ratings.rows; ++user) {
    const std::size_t size = ratings.row_size(user);
    const std::size_t kept = pairing.max_history > 0 ? std::min(size, pairing.max_history) : size;
    tiles += is_dense(kept, ratings.columns) ? sizeof(float) * items : 0;
  }
  // The result is held twice, in the blocks' parts and whole. An item also has a place in the
  // schedule, and in each thread's sums.
  const double result = sparse_bytes(items, entries);
  return {result, 2 * result + tiles + (48 + 16.0 * worker_count(context)) * items};
}

}  // namespace sparserec
