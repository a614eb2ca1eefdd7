#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>
#include <vector>

namespace sparserec {

/// The upper halves are at most `largest`, and keys that share one are in order already. It goes by
/// radix, a byte at a time, unless they are too few to pay for the counting.
inline void sort_by_upper_half(std::vector<std::uint64_t>& keys, std::uint64_t largest,
                               std::vector<std::uint64_t>& spare) {
  if (keys.size() < 24) return std::sort(keys.begin(), keys.end());
  spare.resize(keys.size());
  for (int shift = 0; largest >> shift > 0; shift += 8) {
    const auto digit = [&](std::uint64_t key) { return key >> 32 >> shift & 0xFF; };
    std::array<std::uint32_t, 256> next{};
    for (const std::uint64_t key : keys) ++next[digit(key)];
    std::uint32_t total = 0;
    for (std::uint32_t& count : next) total += std::exchange(count, total);
    for (const std::uint64_t key : keys) spare[next[digit(key)]++] = key;
    keys.swap(spare);
  }
}

}  // namespace sparserec
