// Random streams keyed by seed, purpose and position, so that a draw never depends on which thread
// makes it. The distributions are ours because the standard library's differ between vendors.
#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>

namespace sparserec {

/// SplitMix64's finaliser (Steele, Lea and Flood 2014): a bijection that scatters nearby keys.
constexpr std::uint64_t scramble(std::uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

/// SplitMix64. `Random(seed, "initial factors").at(row)` is that row's own stream.
class Random {
 public:
  constexpr Random(std::uint64_t seed, std::string_view purpose) : state_(scramble(seed + step)) {
    for (const char c : purpose) *this = at(static_cast<unsigned char>(c));
  }

  /// An independent stream for `key`. This one does not advance.
  constexpr Random at(std::uint64_t key) const {
    return Random(scramble(state_ ^ scramble(key + step)));
  }

  constexpr std::uint64_t bits() { return scramble(state_ += step); }
  /// In [0, 1).
  double uniform() { return static_cast<double>(bits() >> 11) * 0x1p-53; }
  /// In [0, bound), with a bias of at most bound / 2⁶⁴.
  std::uint64_t below(std::uint64_t bound) {
    __extension__ using Wide = unsigned __int128;
    return static_cast<std::uint64_t>((Wide{bits()} * bound) >> 64);
  }

  /// Standard normal, by Marsaglia's polar method.
  double normal() {
    while (true) {
      const double x = 2 * uniform() - 1;
      const double y = 2 * uniform() - 1;
      const double square = x * x + y * y;
      if (square < 1 && square > 0) return x * std::sqrt(-2 * std::log(square) / square);
    }
  }

  template <class T>
  void shuffle(std::span<T> values) {
    for (std::size_t n = values.size(); n > 1; --n) std::swap(values[n - 1], values[below(n)]);
  }

 private:
  static constexpr std::uint64_t step = 0x9e3779b97f4a7c15;

  explicit constexpr Random(std::uint64_t state) : state_(state) {}

  std::uint64_t state_;
};

}  // namespace sparserec
