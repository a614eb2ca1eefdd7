#pragma once

#include <span>

#include "distributed/user_ranges.hpp"
#include "io/log_files.hpp"

namespace sparserec {

/// Reads logs as read_log does. On a cluster each process parses a range of the file's lines, and
/// then sends each user's events to the process that holds that user.
class ShardReader {
 public:
  Reading read(std::span<const Location> files, const Parsed* precedent, const ReadOptions& options,
               const Context& context);

 private:
  UserRanges ranges_;
};

}  // namespace sparserec
