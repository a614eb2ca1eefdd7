// Of A ≈ Σₖ σₖ uₖ vₖᵀ we keep aₖ = round(σₖ uₖ / Δ), bₖ = round(σₖ vₖ / Δ) and scaleₖ = Δ² / σₖ.
// Then the rounding of any one number adds the same Δ² / 12 to the image's squared error, which
// spends bits where they count: many on the first vectors, few on the last.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>
#include <utility>

#include "base/fail.hpp"
#include "base/memory.hpp"
#include "base/parallel.hpp"
#include "extras/image/formats.hpp"
#include "extras/image/packing.hpp"
#include "io/container.hpp"
#include "kernels/products.hpp"
#include "linalg/products.hpp"
#include "linalg/truncated_svd.hpp"

namespace sparserec {
namespace {

constexpr std::string_view image_kind = "image";
constexpr std::uint32_t image_version = 1;
/// The version and the shape. The channels' ranks follow them.
constexpr std::size_t header_fields = 5;

void validate(const CompressionOptions& options, const ImageShape& shape) {
  constexpr auto wrong = ErrorCode::invalid_argument;
  if (options.rank.has_value() == options.energy.has_value()) {
    fail(wrong, "compressing an image needs either a rank or a share of energy");
  }
  const bool is_share = options.energy > 0 && options.energy <= 1;
  if (options.energy && !is_share) {
    fail(wrong, "the share of energy must be above 0 and at most 1, such as 0.995; got {}",
         *options.energy);
  }
  if (options.rank == 0) fail(wrong, "the rank must be at least 1");
  if (const std::size_t most = std::min(shape.width, shape.height); options.rank > most) {
    fail(ErrorCode::bad_data, "rank {} is too high for {} × {} pixels; ask for at most {}",
         *options.rank, shape.width, shape.height, most);
  }
}

/// A channel as Σₖ scaleₖ aₖ bₖᵀ, with aₖ and bₖ vectors of integers.
struct QuantizedFactors {
  std::vector<float> scales;
  std::vector<std::int32_t> codes;  ///< a₁ (one for each row), b₁ (each column), a₂, b₂, …
};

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

std::vector<std::int32_t> alpha_of(const Image& image) {
  std::vector<std::int32_t> alpha(image.shape.pixels());
  for (std::size_t i = 0; i < alpha.size(); ++i) {
    alpha[i] = image.samples[(i + 1) * image.shape.channels - 1];
  }
  return alpha;
}

std::vector<std::int32_t> unpacked(const Arrays& arrays, const std::string& name,
                                   std::size_t count) {
  std::optional<std::vector<std::int32_t>> values =
      unpack(arrays.vector<std::uint8_t>(name), count);
  if (!values) fail_malformed_array(name);
  return std::move(*values);
}

/// A channel is left × rightᵀ.
struct ChannelFactors {
  Matrix left;
  Matrix right;

  ChannelFactors(const ImageShape& shape, std::span<const float> scales, const std::int32_t* codes)
      : left(shape.height, scales.size()), right(shape.width, scales.size()) {
    for (std::size_t k = 0; k < scales.size(); ++k) {
      for (std::size_t row = 0; row < shape.height; ++row) left(row, k) = scales[k] * *codes++;
      for (std::size_t column = 0; column < shape.width; ++column) right(column, k) = *codes++;
    }
  }
};

std::uint16_t to_sample(float value, const ImageShape& shape, double threshold) {
  if (shape.is_bitmap()) return value > threshold ? 1 : 0;
  return value > 0 ? static_cast<std::uint16_t>(std::min<float>(value + 0.5F, shape.peak)) : 0;
}

void paint_channel(const ChannelFactors& factors, std::size_t channel, double threshold,
                   Image& image, const Context& context) {
  const ImageShape& shape = image.shape;
  if (factors.left.columns() == 0) return;
  const auto paint = [&](Block rows) {
    Matrix values(rows.size(), shape.width);
    kernels::multiply_by_transposed(factors.left.view().row_range(rows.begin, rows.end),
                                    factors.right, values);
    std::size_t at = rows.begin * shape.width * shape.channels + channel;
    for (std::size_t r = 0; r < rows.size(); ++r) {
      for (std::size_t c = 0; c < shape.width; ++c, at += shape.channels) {
        image.samples[at] = to_sample(values(r, c), shape, threshold);
      }
    }
  };
  parallel_for(context, shape.height, 64, paint, "restoring");
}

}  // namespace

struct CompressedImage::Contents {
  Contents(Arrays stored, const Context& context) : arrays(std::move(stored)) {
    read_header();
    const std::size_t length = shape.height + shape.width;
    const std::span<const float> scales =
        arrays.vector<float>("scales", std::accumulate(ranks.begin(), ranks.end(), 0U));
    if (arrays.find_non_finite()) fail_malformed_array("scales");
    require_memory(context,
                   12.0 * scales.size() * length + (shape.has_alpha() ? 8.0 * shape.pixels() : 0),
                   "unpacking the image");

    const std::vector<std::int32_t> codes = unpacked(arrays, "codes", scales.size() * length);
    std::size_t first = 0;
    for (const std::size_t rank : ranks) {
      channels.emplace_back(shape, scales.subspan(first, rank), codes.data() + first * length);
      first += rank;
    }
    if (shape.has_alpha()) alpha = unpacked(arrays, "alpha", shape.pixels());
    if (std::ranges::any_of(alpha, [&](std::uint32_t value) { return value > shape.peak; })) {
      fail_malformed_array("alpha");
    }
  }

  void read_header() {
    const std::span<const std::uint32_t> header = arrays.vector<std::uint32_t>("header");
    if (!header.empty() && header[0] != image_version) {
      fail(ErrorCode::bad_data, "it is in format {}, and this release reads {}. Upgrade sparserec",
           header[0], image_version);
    }
    if (header.size() <= header_fields) fail_malformed_array("header");
    shape = {header[1], header[2], header[3], header[4]};
    validate(shape, "the image");
    ranks = header.subspan(header_fields);
    if (ranks.size() != shape.colors() ||
        std::ranges::max(ranks) > std::min(shape.width, shape.height)) {
      fail_malformed_array("header");
    }
  }

  Arrays arrays;
  ImageShape shape;
  std::span<const std::uint32_t> ranks;
  std::vector<ChannelFactors> channels;
  std::vector<std::int32_t> alpha;
};

CompressedImage CompressedImage::compress(const Image& image, const CompressionOptions& options,
                                          const Context& context) {
  const ImageShape& shape = image.shape;
  validate(image);
  validate(options, shape);
  std::vector<std::uint32_t> header{image_version, shape.width, shape.height, shape.channels,
                                    shape.peak};
  QuantizedFactors all;
  for (std::size_t channel = 0; channel < shape.colors(); ++channel) {
    const QuantizedFactors factors = quantize_channel(image, channel, options, context);
    header.push_back(factors.scales.size());
    all.scales.insert(all.scales.end(), factors.scales.begin(), factors.scales.end());
    all.codes.insert(all.codes.end(), factors.codes.begin(), factors.codes.end());
  }
  Arrays arrays;
  arrays.readers = image.readers;
  arrays.put("header", std::move(header));
  arrays.put("scales", std::move(all.scales));
  arrays.put("codes", pack(all.codes));
  // At low rank, transparency would show what it is meant to hide.
  if (shape.has_alpha()) arrays.put("alpha", pack(alpha_of(image)));
  return CompressedImage(std::make_shared<const Contents>(std::move(arrays), context));
}

CompressedImage CompressedImage::load(const std::filesystem::path& path, const Context& context) {
  Arrays arrays = load_container(path, image_kind, context);
  try {
    return CompressedImage(std::make_shared<const Contents>(std::move(arrays), context));
  } catch (const Error& error) {
    fail(error.code(), "{}: {}", path.string(), error.message().marked());
  }
}

void CompressedImage::save(const std::filesystem::path& path, const Context& context) const {
  save_container(path, image_kind, contents_->arrays, context);
}

Image CompressedImage::restore(double threshold, const Context& context) const {
  const bool is_share = threshold >= 0 && threshold <= 1;
  if (!is_share)
    fail(ErrorCode::invalid_argument, "the threshold must be from 0 to 1; got {}", threshold);
  admit(shape(), "the restored image", context);
  Image image{shape(), std::vector<std::uint16_t>(shape().pixels() * shape().channels),
              contents_->arrays.readers};
  for (std::size_t channel = 0; channel < shape().colors(); ++channel) {
    paint_channel(contents_->channels[channel], channel, threshold, image, context);
  }
  for (std::size_t i = 0; i < contents_->alpha.size(); ++i) {
    image.samples[(i + 1) * shape().channels - 1] = contents_->alpha[i];
  }
  return image;
}

const ImageShape& CompressedImage::shape() const { return contents_->shape; }

std::span<const std::uint32_t> CompressedImage::ranks() const { return contents_->ranks; }

std::uint64_t CompressedImage::numbers_stored() const {
  return contents_->arrays.vector<float>("scales").size() * (shape().height + shape().width + 1);
}

std::uint64_t CompressedImage::bytes() const { return container_size(contents_->arrays); }

}  // namespace sparserec
