#include <stb/stb_easy_font.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "base/fail.hpp"
#include "base/memory.hpp"
#include "base/parallel.hpp"
#include "extras/image/formats.hpp"

namespace sparserec {
namespace {

/// A white page with a grid of pictures, each above its caption.
class Sheet {
 public:
  Sheet(const ImageShape& shape, std::size_t count)
      : columns_(static_cast<std::size_t>(std::ceil(std::sqrt(count)))) {
    // Small images grow by a whole factor, so that their pixels stay square.
    const std::size_t side = std::max(shape.width, shape.height);
    const double zoom =
        side > longest_side ? 1.0 * longest_side / side : block_count(shortest_side, side);
    width_ = std::max(1L, std::lround(zoom * shape.width));
    height_ = std::max(1L, std::lround(zoom * shape.height));
    page_.shape = {
        static_cast<std::uint32_t>(margin + columns_ * cell_width()),
        static_cast<std::uint32_t>(margin + block_count(count, columns_) * cell_height()),
        static_cast<std::uint32_t>(shape.colors())};
    page_.samples.assign(page_.shape.pixels() * page_.shape.channels, 255);
  }

  /// The caption is two short lines of ASCII.
  void add(const Image& image, std::string caption) {
    const std::size_t left = margin + added_ % columns_ * cell_width();
    const std::size_t top = margin + added_ / columns_ * cell_height();
    ++added_;
    for (std::size_t y = 0; y < height_; ++y) {
      for (std::size_t x = 0; x < width_; ++x) {
        for (std::size_t channel = 0; channel < page_.shape.channels; ++channel) {
          pixel(left + x, top + y)[channel] = std::lround(255 * mean_under(image, x, y, channel));
        }
      }
    }
    write(std::move(caption), left, top + height_ + margin / 2);
  }

  Image finish() && { return std::move(page_); }

 private:
  static constexpr std::size_t shortest_side = 256;
  static constexpr std::size_t longest_side = 1024;
  static constexpr std::size_t margin = 16;
  static constexpr std::size_t font_zoom = 2;
  static constexpr std::size_t caption_height = 24 * font_zoom;

  std::size_t cell_width() const { return std::max(width_, shortest_side) + margin; }
  std::size_t cell_height() const { return height_ + caption_height + margin; }
  std::uint16_t* pixel(std::size_t x, std::size_t y) {
    return &page_.samples[(y * page_.shape.width + x) * page_.shape.channels];
  }

  /// The mean, from 0 to 1 and over white, of the image's pixels that fall on one of the picture's.
  double mean_under(const Image& image, std::size_t x, std::size_t y, std::size_t channel) const {
    const ImageShape& shape = image.shape;
    const auto covered = [](std::size_t at, std::size_t source, std::size_t target) {
      const std::size_t begin = at * source / target;
      return std::pair(begin, std::max(begin + 1, (at + 1) * source / target));
    };
    const auto [left, right] = covered(x, shape.width, width_);
    const auto [top, bottom] = covered(y, shape.height, height_);
    const double peak = shape.peak;
    double darkness = 0;
    for (std::size_t row = top; row < bottom; ++row) {
      for (std::size_t column = left; column < right; ++column) {
        const std::uint16_t* source = &image.samples[(row * shape.width + column) * shape.channels];
        const double opacity = shape.has_alpha() ? source[shape.channels - 1] / peak : 1;
        darkness += opacity * (1 - source[channel] / peak);
      }
    }
    return 1 - darkness / ((right - left) * (bottom - top));
  }

  /// The font gives each stroke as a rectangle, clockwise from its top left corner.
  void write(std::string text, std::size_t left, std::size_t top) {
    struct Corner {
      float x, y, z;
      stb_easy_font_color color;
    };
    std::vector<std::array<Corner, 4>> strokes(16 * text.size());
    strokes.resize(stb_easy_font_print(0, 0, text.data(), nullptr, strokes.data(),
                                       strokes.size() * sizeof strokes[0]));
    const auto zoomed = [](float at) { return font_zoom * static_cast<std::size_t>(at); };
    for (const auto& corners : strokes) {
      const std::size_t right = std::min(zoomed(corners[2].x), cell_width());
      for (std::size_t y = zoomed(corners[0].y); y < zoomed(corners[2].y); ++y) {
        for (std::size_t x = zoomed(corners[0].x); x < right; ++x) {
          std::fill_n(pixel(left + x, top + y), page_.shape.channels, 0);
        }
      }
    }
  }

  std::size_t columns_;
  std::size_t width_ = 0;
  std::size_t height_ = 0;
  std::size_t added_ = 0;
  Image page_;
};

/// The last five of 1, 2, 5, 10, 20, … that store fewer numbers than half the pixels.
std::vector<std::size_t> usual_ranks(const ImageShape& shape) {
  constexpr std::size_t count = 5;
  std::vector<std::size_t> ranks{1};
  for (const std::size_t rank : {2, 5, 10, 20, 50, 100, 200}) {
    if (2 * rank * (shape.width + shape.height) < shape.pixels()) ranks.push_back(rank);
  }
  ranks.erase(ranks.begin(), ranks.end() - std::min(count, ranks.size()));
  return ranks;
}

std::string caption(const RankComparison::Trial& trial, const ImageShape& shape) {
  const ImageDifference& error = trial.difference;
  const std::string quality = !error.psnr ? "exact"
                              : shape.is_bitmap()
                                  ? fmt::format("pixels wrong: {}", error.wrong_pixels)
                                  : fmt::format("{:.2f} dB", *error.psnr);
  return fmt::format("rank {}: {}\n{}", trial.rank, format_bytes(trial.bytes), quality);
}

}  // namespace

RankComparison compare_ranks(const Image& image, std::vector<std::size_t> ranks, double threshold,
                             const Context& context) {
  validate(image);
  if (ranks.size() > RankComparison::max_ranks) {
    fail(ErrorCode::invalid_argument, "a picture compares at most {} ranks; got {}",
         RankComparison::max_ranks, ranks.size());
  }
  if (ranks.empty()) ranks = usual_ranks(image.shape);
  Sheet sheet(image.shape, 1 + ranks.size());
  sheet.add(image, fmt::format("original\n{} x {}", image.shape.width, image.shape.height));
  std::vector<RankComparison::Trial> trials;
  for (const std::size_t rank : ranks) {
    const CompressedImage compressed = CompressedImage::compress(image, {.rank = rank}, context);
    const Image restored = compressed.restore(threshold, context);
    trials.push_back(
        {rank, compressed.numbers_stored(), compressed.bytes(), difference(image, restored)});
    sheet.add(restored, caption(trials.back(), image.shape));
  }
  RankComparison comparison{std::move(trials), std::move(sheet).finish()};
  comparison.picture.readers = image.readers;
  return comparison;
}

}  // namespace sparserec
