#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "base/random.hpp"

namespace sparserec {

/// A seeded shuffle of [0, size) that is computed, not stored, so any thread can ask for any place.
/// It is a Feistel network on the two digits of a number in base ⌈√size⌉, applied again while the
/// result is out of range (Black and Rogaway 2002).
class Permutation {
 public:
  Permutation(std::uint64_t size, Random random)
      : size_(size), base_(std::max(min_base, static_cast<std::uint64_t>(std::sqrt(size)) + 1)) {
    for (std::uint64_t& key : keys_) key = random.bits();
  }

  std::uint64_t operator()(std::uint64_t place) const {
    place = mix(place);
    while (place >= size_) place = mix(place);
    return place;
  }

 private:
  /// Narrower digits mix too little to make the shuffles of a few things equally likely.
  static constexpr std::uint64_t min_base = 16;

  std::uint64_t mix(std::uint64_t place) const {
    std::uint64_t high = place / base_;
    std::uint64_t low = place % base_;
    for (const std::uint64_t key : keys_) {
      const std::uint64_t sum = high + ((scramble(key + low) >> 32) * base_ >> 32);
      high = low;
      low = sum < base_ ? sum : sum - base_;
    }
    return high * base_ + low;
  }

  std::uint64_t size_;
  std::uint64_t base_;
  std::array<std::uint64_t, 4> keys_{};
};

}  // namespace sparserec
