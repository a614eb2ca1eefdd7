#pragma once

#include "data/log.hpp"

namespace sparserec {

/// Which process holds which users: each a range of the canonical order of ids, so that their rows,
/// laid end to end, are the log that one process would hold. The first log that it deals settles
/// that.
class UserRanges {
 public:
  /// From the events in each process's lines, those of this process's users, under all the items.
  Log deal(Log parsed, const Context& context);

 private:
  Ids first_users_;  // One for each process.
};

}  // namespace sparserec
