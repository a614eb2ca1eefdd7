// Batches by index, from arrays and into arrays.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "sparserec/events.hpp"
#include "sparserec/filter.hpp"

#pragma GCC visibility push(default)
namespace sparserec {

/// Whom a batch asks about. Users and items are indices into Model::users() and Model::items().
struct Queries {
  /// One for each query, or `no_index` for a stranger. With `histories`, these are rows of those,
  /// and may be left out to ask for each row in turn.
  std::span<const Index> users;
  /// New users. With no values every item is liked; an item that is `no_index` is passed over.
  std::optional<Events> histories;
  /// For each row of `histories`, the user whose stored events come before it, or `no_index`.
  std::span<const Index> known_users = {};

  std::size_t size() const {
    return users.empty() && histories ? histories->entries.rows : users.size();
  }
};

/// ListOptions, by index. The items may be in any order.
struct BatchOptions {
  std::size_t count = 10;
  std::optional<std::span<const Index>> only = {};
  std::span<const Index> exclude = {};
  bool keep_seen = false;
  ItemFilter filter = {};
};

/// The caller's arrays, with a place for each answer. One that is not wanted may be left empty.
/// Lists take `count` places each, best first; a short one ends in `no_index` and NaN.
struct Results {
  std::span<Index> indices;
  std::span<float> scores;
  std::span<std::uint8_t> fallbacks;
};

}  // namespace sparserec
#pragma GCC visibility pop
