// Of A ≈ Σₖ σₖ uₖ vₖᵀ we keep aₖ = round(σₖ uₖ / Δ), bₖ = round(σₖ vₖ / Δ) and scaleₖ = Δ² / σₖ.
// Then the rounding of any one number adds the same Δ² / 12 to the image's squared error, which
// spends bits where they count: many on the first vectors, few on the last.
#include "extras/image/quantize.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "base/memory.hpp"
#include "linalg/products.hpp"
#include "linalg/truncated_svd.hpp"

namespace sparserec {
namespace {

class ChannelOperator final : public OperatorOf<ChannelOperator> {
 public:
  ChannelOperator(const Image& image, std::size_t channel)
      : single_(image.shape.height, image.shape.width) {
    std::size_t at = channel;
    for (std::size_t r = 0; r < single_.rows(); ++r) {
      for (std::size_t c = 0; c < single_.columns(); ++c, at += image.shape.channels) {
        single_(r, c) = image.samples[at];
        energy_ += double{single_(r, c)} * single_(r, c);
      }
    }
    double_ = converted<double>(single_.view());
  }

  /// The sum of squares.
  double energy() const { return energy_; }
  std::size_t rows() const override { return single_.rows(); }
  std::size_t columns() const override { return single_.columns(); }
  template <class T>
  void product(Transpose side, MatrixSpan<const T> x, MatrixSpan<T> y,
               const Context& context) const {
    const MatrixSpan<const T> a = std::get<const BasicMatrix<T>&>(std::tie(single_, double_));
    if (side == Transpose::no) return multiply(a, x, y, context);
    multiply_transposed(a, x, y, context);
  }

 private:
  Matrix single_;
  BasicMatrix<double> double_;
  double energy_ = 0;
};

/// Δ, for `count` numbers and the squared error that the truncation has already made.
double step_size(const ImageShape& shape, double count, double truncation_error) {
  // Rounding may add 0.3% to that error, which is 0.013 dB.
  constexpr double allowance = 0.003;
  // A pixel's deviation is at most Δ / √6. Here half a level is eight of those: full rank is exact.
  constexpr double finest = 0.15;
  // A threshold makes a whole error of the slightest one.
  constexpr double bitmap_step = 1e-3;
  if (shape.is_bitmap()) return bitmap_step;
  return std::max(finest, std::sqrt(12 * allowance * std::max(truncation_error, 0.0) / count));
}

}  // namespace

QuantizedFactors quantize_channel(const Image& image, std::size_t channel,
                                  const CompressionOptions& options, const Context& context) {
  const ImageShape& shape = image.shape;
  require_memory(context, 2.0 * image.samples.size() + 12.0 * shape.height * padded(shape.width),
                 "compressing the image");
  const ChannelOperator a(image, channel);
  if (a.energy() == 0) return {};
  SvdRequest request{.rank = options.rank.value_or(shape.width), .negligible = 1e-3};
  if (options.energy) request.energy = *options.energy * a.energy();
  SvdFactors svd = truncated_svd(a, request, context);
  std::erase_if(svd.values, [&](double value) { return value <= request.negligible; });

  double error = a.energy();
  for (const double value : svd.values) error -= value * value;
  const double step = step_size(shape, svd.values.size() * (shape.height + shape.width), error);

  QuantizedFactors factors;
  for (std::size_t k = 0; k < svd.values.size(); ++k) {
    factors.scales.push_back(step * step / svd.values[k]);
    for (const MatrixView vectors : {svd.left.view(), svd.right.view()}) {
      for (std::size_t i = 0; i < vectors.rows; ++i) {
        factors.codes.push_back(std::lround(svd.values[k] * vectors(i, k) / step));
      }
    }
  }
  return factors;
}

}  // namespace sparserec
