// The steps of a neural network that are no matrix products. Vectors are padded rows.
#pragma once

#include <span>

namespace sparserec::kernels {

/// Replaces x with softmax(x), and returns log Σ exp x. Chances below about e⁻³⁰ of the largest are
/// raised to that, so that none is subnormal.
float softmax(std::span<float> x);

/// One step of AdamW (Loshchilov and Hutter 2019), with β = (0.9, 0.98).
struct AdamStep {
  float step = 0;  ///< With any correction for moments that start at 0.
  float keep = 1;  ///< What weight decay leaves of a value.
};

struct AdamRow {
  std::span<float> values;
  std::span<float> means;
  std::span<float> squares;
};

void descend_adam(AdamStep rate, std::span<const float> gradient, AdamRow row);

}  // namespace sparserec::kernels
