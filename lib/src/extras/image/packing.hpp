// Lossless packing of integers that change little from one to the next.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace sparserec {

std::vector<std::uint8_t> pack(std::span<const std::int32_t> values);

/// Nothing, unless the bytes hold exactly `count` values.
std::optional<std::vector<std::int32_t>> unpack(std::span<const std::uint8_t> bytes,
                                                std::size_t count);

}  // namespace sparserec
