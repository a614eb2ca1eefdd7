// Reading on a cluster. Each process parses a range of the file's lines, and then sends each user's
// entries to the process that holds that user. Processes hold ranges of the canonical order of ids,
// so their rows, laid end to end, are the matrix that one process would have read.
#pragma once

#include <cstdint>
#include <filesystem>

#include "sparserec/ratings.hpp"

namespace sparserec {

/// Whole lines of a file, as the bytes [begin, end).
struct FileShare {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  std::uint64_t first_line = 1;
};

FileShare find_share(const std::filesystem::path& path, const Context& context);

/// Which process holds which users. The first ratings that it deals settle that.
class UserRanges {
 public:
  /// From the ratings in each process's lines, those of this process's users, under all the items.
  Ratings::Contents deal(Ratings::Contents parsed, const Context& context);

 private:
  Ids first_users_;  // One for each process.
};

}  // namespace sparserec
