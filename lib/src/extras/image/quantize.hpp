#pragma once

#include <cstdint>
#include <vector>

#include "sparserec/image.hpp"

namespace sparserec {

/// A channel as Σₖ scaleₖ aₖ bₖᵀ, with aₖ and bₖ vectors of integers.
struct QuantizedFactors {
  std::vector<float> scales;
  std::vector<std::int32_t> codes;  ///< a₁ (one for each row), b₁ (each column), a₂, b₂, …
};

QuantizedFactors quantize_channel(const Image& image, std::size_t channel,
                                  const CompressionOptions& options, const Context& context);

}  // namespace sparserec
