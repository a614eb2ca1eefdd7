// Images at low rank: each colour channel A is stored as U Σ Vᵀ.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "sparserec/context.hpp"
#include "sparserec/readers.hpp"

#pragma GCC visibility push(default)
namespace sparserec {

struct ImageShape {
  static constexpr std::uint32_t max_side = 65'500;
  static constexpr std::uint64_t max_pixels = 120'000'000;

  std::uint32_t width = 0;
  std::uint32_t height = 0;
  /// 1 to 4: grey; grey and alpha; red, green and blue; those and alpha.
  std::uint32_t channels = 1;
  /// The largest sample: 255, 65535, or 1 for a bitmap, which has one channel.
  std::uint32_t peak = 255;

  std::size_t pixels() const { return std::size_t{width} * height; }
  std::size_t colors() const { return channels < 3 ? 1 : 3; }
  bool has_alpha() const { return channels % 2 == 0; }
  bool is_bitmap() const { return peak == 1; }
  bool operator==(const ImageShape&) const = default;
};

struct Image {
  ImageShape shape;
  std::vector<std::uint16_t> samples;  ///< By rows from the top, then pixels, then channels.
  Readers readers;
};

/// A PNG, a JPEG, or a bitmap as lines of 0 and 1. A file that is cut short is an error.
Image read_image(const std::filesystem::path& path, const Context& context = {});

/// By the extension: .png, .jpg, .jpeg, or .txt for a bitmap. With none, text or PNG as suits.
/// It replaces only an image that it wrote, unless Context::force is set.
void write_image(const Image& image, const std::filesystem::path& path,
                 const Context& context = {});

/// Over the colour channels.
struct ImageDifference {
  std::optional<double> psnr;  ///< In decibels. Equal images have none.
  std::size_t wrong_pixels = 0;
};

ImageDifference difference(const Image& original, const Image& copy);

/// Give either `rank` or `energy`. They apply to each colour channel.
struct CompressionOptions {
  /// From 1 to the smaller side.
  std::optional<std::size_t> rank;
  /// Keeps the fewest singular values that hold this share of the sum of squares.
  std::optional<double> energy;
};

/// A bitmap's pixel is restored as 1 where its value is above the threshold.
inline constexpr double default_threshold = 0.5;

/// Quantised factors, and any alpha channel exactly. Immutable, and cheap to copy.
class CompressedImage {
 public:
  static CompressedImage compress(const Image& image, const CompressionOptions& options,
                                  const Context& context = {});
  static CompressedImage load(const std::filesystem::path& path, const Context& context = {});
  void save(const std::filesystem::path& path, const Context& context = {}) const;

  /// The same before saving and after loading.
  Image restore(double threshold = default_threshold, const Context& context = {}) const;

  const ImageShape& shape() const;
  /// Of each colour channel. A channel whose own rank is below the one asked for keeps its own.
  std::span<const std::uint32_t> ranks() const;
  /// Height + width + 1 for each singular value.
  std::uint64_t numbers_stored() const;
  /// Of the saved file.
  std::uint64_t bytes() const;

 private:
  struct Contents;
  explicit CompressedImage(std::shared_ptr<const Contents> contents)
      : contents_(std::move(contents)) {}

  std::shared_ptr<const Contents> contents_;
};

struct RankComparison {
  struct Trial {
    std::size_t rank = 0;
    std::uint64_t numbers_stored = 0;
    std::uint64_t bytes = 0;
    ImageDifference difference;
  };

  static constexpr std::size_t max_ranks = 24;

  std::vector<Trial> trials;
  Image picture;  ///< The original and each restored image, with captions.
};

/// With no `ranks`, it takes five that suit the image's size.
RankComparison compare_ranks(const Image& image, std::vector<std::size_t> ranks = {},
                             double threshold = default_threshold, const Context& context = {});

}  // namespace sparserec
#pragma GCC visibility pop
