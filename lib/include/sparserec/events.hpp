#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "sparserec/sparse_matrix.hpp"

#pragma GCC visibility push(default)
namespace sparserec {

using Time = std::uint32_t;  ///< Seconds since 1970, UTC.

/// The times [begin, end), in seconds since 1970.
struct Window {
  std::int64_t begin = 0;
  std::int64_t end = 0;
};

/// What one user did. Events come in the order of their times, and then in that of their places.
struct EventRow {
  std::span<const Index> items;
  std::span<const float> values;
  std::span<const Time> times;  ///< One for each, or none.

  std::size_t size() const { return items.size(); }
  /// The events' places, in order.
  std::vector<std::size_t> oldest_first() const;
};

/// A log, with a row for each user. It is laid out as a sparse matrix is, but a row may hold its
/// items in any order, and several times. Copies share their storage.
struct Events {
  SparseView entries;
  std::span<const Time> times;  ///< One for each entry, or none.
  /// Keeps the arrays alive. Without one, that is the caller's task.
  std::shared_ptr<const void> owner;

  static Events owning(SparseMatrix entries, std::vector<Time> times = {});

  Offset size() const { return entries.entries(); }
  EventRow row(Index user) const {
    const auto [items, values] = entries.row(user);
    return {items, values,
            times.empty() ? times : times.subspan(entries.offsets[user], items.size())};
  }
};

}  // namespace sparserec
#pragma GCC visibility pop
