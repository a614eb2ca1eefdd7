// Moving ratings under other ids. Ids stand in canonical order, so rows stay sorted.
#pragma once

#include <vector>

#include "base/function_ref.hpp"
#include "data/log.hpp"

namespace sparserec {

Ids unite(const Ids& a, const Ids& b);

/// Between the indices of some ids and those of wider ones, which hold them all.
class Renumbering {
 public:
  Renumbering(const Ids& narrow, const Ids& wide);

  Index widen(Index narrow) const { return is_identity() ? narrow : wide_of_[narrow]; }
  /// `no_index` for an id that only the wider ones have.
  Index narrow(Index wide) const { return is_identity() ? wide : narrow_of_[wide]; }
  bool is_identity() const { return narrow_of_.empty(); }

 private:
  std::vector<Index> wide_of_;
  std::vector<Index> narrow_of_;
};

/// `users` and `items` must hold every id that the log has. New items get empty metadata.
void widen(Log& log, const Ids& users, const Ids& items);

/// The ratings without the users and items that have no entries, but for the items that `keeps`
/// names. They share the values and times of the original.
Ratings narrow(const Ratings& ratings, FunctionRef<bool(Index item)> keeps, const Context& context);

}  // namespace sparserec
