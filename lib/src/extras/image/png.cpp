// Samples pass as they are stored. libpng's simplified interface would convert them by their gamma.
#include <png.h>

#include <array>
#include <cstdio>
#include <memory>
#include <new>
#include <utility>

#include "base/fail.hpp"
#include "extras/image/formats.hpp"

namespace sparserec {
namespace {

/// libpng's state for one file.
class Png {
 public:
  enum class Mode { read, write };

  Png(Mode mode, std::string failure) : mode_(mode), failure_(std::move(failure)) {
    const auto create = mode == Mode::read ? png_create_read_struct : png_create_write_struct;
    state = create(PNG_LIBPNG_VER_STRING, this, stop, [](png_structp, const char*) {});
    info = png_create_info_struct(state);
    if (info != nullptr) return;
    destroy();
    throw std::bad_alloc();
  }
  Png(const Png&) = delete;
  Png& operator=(const Png&) = delete;
  ~Png() { destroy(); }

  void run(FunctionRef<void()> calls) {
    if (completes(png_jmpbuf(state), calls)) return;
    fail(ErrorCode::bad_data, "{} ({})", failure_, reason_.data());
  }

  png_structp state = nullptr;
  png_infop info = nullptr;

 private:
  static void stop(png_structp failed, const char* reason) {
    auto& kept = static_cast<Png*>(png_get_error_ptr(failed))->reason_;
    std::snprintf(kept.data(), kept.size(), "%s", reason);
    png_longjmp(failed, 1);
  }

  void destroy() {
    if (mode_ == Mode::read) return png_destroy_read_struct(&state, &info, nullptr);
    png_destroy_write_struct(&state, &info);
  }

  Mode mode_;
  std::string failure_;
  std::array<char, 256> reason_{};
};

void supply_bytes(png_structp state, png_bytep to, std::size_t size) {
  auto& rest = *static_cast<std::string_view*>(png_get_io_ptr(state));
  if (size > rest.size()) png_error(state, "it is cut short");
  rest.remove_prefix(rest.copy(reinterpret_cast<char*>(to), size));
}

void keep_bytes(png_structp state, png_bytep from, std::size_t size) {
  try {
    static_cast<std::string*>(png_get_io_ptr(state))->append(reinterpret_cast<char*>(from), size);
  } catch (const std::bad_alloc&) {
    size = std::string::npos;  // No jump may leave a handler.
  }
  if (size == std::string::npos) png_error(state, "out of memory");
}

std::vector<png_bytep> row_starts(png_bytep bytes, std::size_t size, std::size_t rows) {
  std::vector<png_bytep> starts(rows);
  for (std::size_t row = 0; row < rows; ++row) starts[row] = bytes + row * (size / rows);
  return starts;
}

}  // namespace

Image decode_png(std::string_view bytes, std::string_view name, const Context& context) {
  Png png(Png::Mode::read, fmt::format("{} is a damaged PNG", name));
  png.run([&] {
    png_set_read_fn(png.state, &bytes, supply_bytes);
    png_set_user_limits(png.state, PNG_UINT_31_MAX, PNG_UINT_31_MAX);  // Ours are checked below.
    png_set_keep_unknown_chunks(png.state, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
    png_read_info(png.state, png.info);
  });
  ImageShape shape{png_get_image_width(png.state, png.info),
                   png_get_image_height(png.state, png.info)};
  validate(shape, name);
  png.run([&] {
    png_set_expand(png.state);  // Palettes to colours, transparency to alpha, few bits to 8.
    png_set_interlace_handling(png.state);
    png_read_update_info(png.state, png.info);
  });
  const bool is_deep = png_get_bit_depth(png.state, png.info) == 16;
  shape.channels = png_get_channels(png.state, png.info);
  shape.peak = is_deep ? 65535 : 255;
  admit(shape, name, context);

  // Not cleared, so that a file which only claims to be large touches little memory.
  const std::size_t size = png_get_rowbytes(png.state, png.info) * shape.height;
  const auto raw = std::make_unique_for_overwrite<png_byte[]>(size);
  std::vector<png_bytep> rows = row_starts(raw.get(), size, shape.height);
  png.run([&] {
    png_read_image(png.state, rows.data());
    png_read_end(png.state, nullptr);
  });
  Image image{shape, std::vector<std::uint16_t>(shape.pixels() * shape.channels)};
  for (std::size_t i = 0; i < image.samples.size(); ++i) {
    image.samples[i] = is_deep ? raw[2 * i] << 8 | raw[2 * i + 1] : raw[i];
  }
  return image;
}

std::string encode_png(const Image& image) {
  const ImageShape& shape = image.shape;
  const bool is_deep = shape.peak > 255;
  std::vector<png_byte> raw;
  raw.reserve(image.samples.size() * (is_deep ? 2 : 1));
  for (const std::uint16_t sample : image.samples) {
    if (is_deep) raw.push_back(sample >> 8);
    raw.push_back(shape.is_bitmap() ? 255 * sample : sample & 255);
  }
  std::vector<png_bytep> rows = row_starts(raw.data(), raw.size(), shape.height);
  const int type = (shape.colors() == 3 ? PNG_COLOR_MASK_COLOR : 0) |
                   (shape.has_alpha() ? PNG_COLOR_MASK_ALPHA : 0);

  std::string key = "Comment";
  std::string text(image_comment);
  png_text comment{PNG_TEXT_COMPRESSION_NONE, key.data(), text.data()};
  std::string bytes;
  Png png(Png::Mode::write, "cannot make a PNG");
  png.run([&] {
    png_set_write_fn(png.state, &bytes, keep_bytes, [](png_structp) {});
    png_set_IHDR(png.state, png.info, shape.width, shape.height, is_deep ? 16 : 8, type,
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_set_text(png.state, png.info, &comment, 1);
    png_write_info(png.state, png.info);
    png_write_image(png.state, rows.data());
    png_write_end(png.state, nullptr);
  });
  return bytes;
}

}  // namespace sparserec
