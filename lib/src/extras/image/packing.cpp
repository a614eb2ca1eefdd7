// Each difference from the value before is folded (0, −1, 1, −2, … become 0, 1, 2, 3, …). All the
// lowest bytes come first, then all the next, so that zlib meets the high ones as runs of zeros.
#include "extras/image/packing.hpp"

#include <zlib.h>

#include <new>

namespace sparserec {
namespace {

constexpr std::size_t planes = sizeof(std::int32_t);

}  // namespace

std::vector<std::uint8_t> pack(std::span<const std::int32_t> values) {
  std::vector<std::uint8_t> raw(planes * values.size());
  std::uint32_t previous = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::uint32_t change = static_cast<std::uint32_t>(values[i]) - previous;
    const std::uint32_t folded = (change << 1) ^ (0 - (change >> 31));
    for (std::size_t p = 0; p < planes; ++p) raw[p * values.size() + i] = folded >> (8 * p);
    previous += change;
  }
  uLongf size = compressBound(raw.size());
  std::vector<std::uint8_t> bytes(size);
  if (compress(bytes.data(), &size, raw.data(), raw.size()) != Z_OK) throw std::bad_alloc();
  bytes.resize(size);
  return bytes;
}

std::optional<std::vector<std::int32_t>> unpack(std::span<const std::uint8_t> bytes,
                                                std::size_t count) {
  constexpr std::size_t best_ratio = 1032;  // Of the deflate format.
  uLongf size = planes * count;
  if (size > best_ratio * bytes.size()) return std::nullopt;
  std::vector<std::uint8_t> raw(size);
  if (uncompress(raw.data(), &size, bytes.data(), bytes.size()) != Z_OK || size != raw.size()) {
    return std::nullopt;
  }
  std::vector<std::int32_t> values(count);
  std::uint32_t value = 0;
  for (std::size_t i = 0; i < count; ++i) {
    std::uint32_t folded = 0;
    for (std::size_t p = 0; p < planes; ++p) folded |= std::uint32_t{raw[p * count + i]} << (8 * p);
    value += (folded >> 1) ^ (0 - (folded & 1));
    values[i] = static_cast<std::int32_t>(value);
  }
  return values;
}

}  // namespace sparserec
