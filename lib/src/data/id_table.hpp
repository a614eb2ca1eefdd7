#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/buffer.hpp"
#include "sparserec/ids.hpp"

namespace sparserec {

/// Gives each distinct id a code, in order of arrival. Any number of threads may look ids up while
/// none inserts.
class IdTable {
 public:
  static constexpr Index absent = std::numeric_limits<Index>::max();

  struct Sorted {
    Ids ids;
    std::vector<Index> index_of_code;
  };

  /// Writes the code of each id, or `absent`.
  void find(std::span<const std::string_view> ids, std::span<Index> codes) const;
  Index insert(std::string_view id);
  Sorted sorted() const;
  std::size_t bytes() const;
  /// What sorted() takes besides, which is also more than growing does.
  std::size_t sorting_bytes() const;

 private:
  struct Slot {
    std::uint64_t key = 0;
    Index code = absent;
  };

  std::string_view text(Index code) const;
  std::size_t home(std::uint64_t key) const;
  /// The slot that holds `id`, or the free one where it belongs.
  std::size_t probe(std::uint64_t key, std::string_view id) const;
  void grow();

  Buffer<Slot> slots_ = Buffer<Slot>(64);
  std::string texts_;
  std::vector<Offset> starts_{0};
};

}  // namespace sparserec
