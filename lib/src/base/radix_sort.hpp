#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace sparserec {

/// The upper halves are at most `largest`, and keys that share one are in order already. It goes by
/// radix, a byte at a time, unless they are too few to pay for the counting.
inline void sort_by_upper_half(std::vector<std::uint64_t>& keys, std::uint64_t largest,
                               std::vector<std::uint64_t>& spare) {
  if (keys.size() < 24) return std::sort(keys.begin(), keys.end());
  spare.resize(keys.size());
  // Two bytes are counted in each pass over the keys, since few catalogues need more.
  for (int low = 0; largest >> low > 0; low += 16) {
    std::array<std::array<std::uint32_t, 256>, 2> counts{};
    for (const std::uint64_t key : keys) {
      ++counts[0][key >> 32 >> low & 0xFF];
      ++counts[1][key >> 40 >> low & 0xFF];
    }
    for (int shift = low; shift < low + 16 && largest >> shift > 0; shift += 8) {
      const std::span next = std::span(counts[shift / 8 % 2])
                                 .first(std::min<std::uint64_t>((largest >> shift) + 1, 256));
      std::uint32_t total = 0;
      for (std::uint32_t& count : next) total += std::exchange(count, total);
      for (const std::uint64_t key : keys) spare[next[key >> 32 >> shift & 0xFF]++] = key;
      keys.swap(spare);
    }
  }
}

}  // namespace sparserec
