#pragma once

#include <span>

#include "io/log_files.hpp"

namespace sparserec {

/// Reads logs as read_log does, and checks their ids. On a cluster each process parses a range of
/// the file's lines, or of the table's parts, and then sends each user's events to the process that
/// holds that user.
class ShardReader {
 public:
  Reading read(std::span<const TableSource> tables, const Parsed* precedent,
               const ReadOptions& options, const Context& context);

 private:
  Reading read_share(std::span<const TableSource> tables, const Parsed* precedent,
                     const ReadOptions& options, const Context& context);
  /// From the events in each process's lines, those of this process's users, under all the items.
  Log deal(Log parsed, const Context& context);

  // One for each process. Each holds a range of the canonical order of ids, so that their rows,
  // laid end to end, are the log that one process would hold. The first log that is dealt settles
  // that.
  Ids first_users_;
};

}  // namespace sparserec
