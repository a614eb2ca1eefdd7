#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <utility>

// clang-format off: these need <cstdio>, and the second needs the first.
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include "base/fail.hpp"
#include "extras/image/formats.hpp"

namespace sparserec {
namespace {

constexpr int exif_marker = JPEG_APP0 + 1;

struct Errors : jpeg_error_mgr {
  std::jmp_buf on_error;
};

[[noreturn]] void stop(j_common_ptr state) {
  std::longjmp(static_cast<Errors*>(state->err)->on_error, 1);
}

/// libjpeg only warns of data that is corrupt or cut short, and fills in grey. These warnings are
/// of header fields that it does not need, and that some phones and programs get wrong.
void stop_at_warning(j_common_ptr state, int level) {
  const int code = state->err->msg_code;
  if (level < 0 && code != JWRN_JFIF_MAJOR && code != JWRN_NOT_SEQUENTIAL) stop(state);
}

/// Each scan passes over the whole image, and a small file can hold thousands. Real ones have ten.
void limit_scans(j_common_ptr state) {
  constexpr int max_scans = 500;
  static constexpr const char* message = "more than %d scans";
  if (reinterpret_cast<j_decompress_ptr>(state)->input_scan_number <= max_scans) return;
  state->err->addon_message_table = &message;
  state->err->first_addon_message = state->err->last_addon_message = JMSG_LASTMSGCODE + 1;
  ERREXIT1(state, JMSG_LASTMSGCODE + 1, max_scans);
}

/// libjpeg's state for one file.
template <class State>
class Jpeg {
 public:
  explicit Jpeg(std::string failure) : failure_(std::move(failure)) {
    state.err = jpeg_std_error(&errors_);
    errors_.error_exit = stop;
    errors_.emit_message = stop_at_warning;
  }
  Jpeg(const Jpeg&) = delete;
  Jpeg& operator=(const Jpeg&) = delete;
  ~Jpeg() { jpeg_destroy(common()); }

  void run(FunctionRef<void()> calls) {
    if (completes(errors_.on_error, calls)) return;
    std::array<char, JMSG_LENGTH_MAX> reason{};
    errors_.format_message(common(), reason.data());
    fail(ErrorCode::bad_data, "{} ({})", failure_, reason.data());
  }

  State state{};

 private:
  j_common_ptr common() { return reinterpret_cast<j_common_ptr>(&state); }

  std::string failure_;
  Errors errors_{};
};

/// From 1, upright, to 8. After its name, Exif is a TIFF file with the tag in its first directory.
std::uint32_t exif_orientation(jpeg_saved_marker_ptr marker) {
  constexpr std::string_view name("Exif\0\0", 6);
  constexpr std::uint32_t orientation_tag = 0x112;
  for (; marker != nullptr; marker = marker->next) {
    std::string_view tiff(reinterpret_cast<const char*>(marker->data), marker->data_length);
    if (!tiff.starts_with(name)) continue;
    tiff.remove_prefix(name.size());
    const auto number = [&](std::size_t at, std::size_t size) {
      std::uint32_t value = 0;
      for (std::size_t i = 0; i < size && at + size <= tiff.size(); ++i) {
        value =
            value << 8 | static_cast<std::uint8_t>(tiff[at + (tiff[0] == 'M' ? i : size - 1 - i)]);
      }
      return value;
    };
    const std::size_t directory = number(4, 4);
    for (std::size_t i = 0; i < number(directory, 2); ++i) {
      const std::size_t entry = directory + 2 + 12 * i;
      if (number(entry, 2) == orientation_tag) return number(entry + 8, 2);
    }
  }
  return 1;
}

/// `shape` is that of the stored samples.
Image turned_upright(const JSAMPLE* stored, ImageShape shape, std::uint32_t orientation) {
  const bool mirrors_x =
      orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
  const bool mirrors_y =
      orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  const bool transposes = orientation >= 5 && orientation <= 8;
  Image image{shape, std::vector<std::uint16_t>(shape.pixels() * shape.channels)};
  if (transposes) std::swap(image.shape.width, image.shape.height);
  for (std::size_t row = 0; row < shape.height; ++row) {
    const std::size_t y = mirrors_y ? shape.height - 1 - row : row;
    for (std::size_t column = 0; column < shape.width; ++column, stored += shape.channels) {
      const std::size_t x = mirrors_x ? shape.width - 1 - column : column;
      const std::size_t pixel = transposes ? x * shape.height + y : y * shape.width + x;
      std::copy_n(stored, shape.channels, &image.samples[pixel * shape.channels]);
    }
  }
  return image;
}

}  // namespace

Image decode_jpeg(std::string_view bytes, std::string_view name, const Context& context) {
  jpeg_progress_mgr progress{limit_scans};
  Jpeg<jpeg_decompress_struct> jpeg(fmt::format("{} is a damaged or unsupported JPEG", name));
  jpeg_decompress_struct& state = jpeg.state;
  jpeg.run([&] {
    jpeg_create_decompress(&state);
    state.progress = &progress;
    jpeg_mem_src(&state, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
    jpeg_save_markers(&state, exif_marker, 0xFFFF);
    jpeg_read_header(&state, TRUE);
  });
  if (state.out_color_space != JCS_GRAYSCALE && state.out_color_space != JCS_RGB) {
    fail(ErrorCode::bad_data, "{} is in CMYK or other inks. Convert it to RGB", name);
  }
  const ImageShape shape{state.image_width, state.image_height,
                         state.out_color_space == JCS_RGB ? 3U : 1U};
  admit(shape, name, context);
  const std::uint32_t orientation = exif_orientation(state.marker_list);

  const auto raw = std::make_unique_for_overwrite<JSAMPLE[]>(shape.pixels() * shape.channels);
  jpeg.run([&] {
    jpeg_start_decompress(&state);
    while (state.output_scanline < shape.height) {
      JSAMPROW row = &raw[std::size_t{state.output_scanline} * shape.width * shape.channels];
      jpeg_read_scanlines(&state, &row, 1);
    }
    jpeg_finish_decompress(&state);
  });
  return turned_upright(raw.get(), shape, orientation);
}

std::string encode_jpeg(const Image& image) {
  constexpr int quality = 95;
  const ImageShape& shape = image.shape;
  std::vector<JSAMPLE> raw(image.samples.begin(), image.samples.end());
  unsigned char* bytes = nullptr;
  unsigned long size = 0;
  Jpeg<jpeg_compress_struct> jpeg("cannot make a JPEG");
  jpeg_compress_struct& state = jpeg.state;
  jpeg.run([&] {
    jpeg_create_compress(&state);
    jpeg_mem_dest(&state, &bytes, &size);
    state.image_width = shape.width;
    state.image_height = shape.height;
    state.input_components = shape.channels;
    state.in_color_space = shape.channels == 3 ? JCS_RGB : JCS_GRAYSCALE;
    jpeg_set_defaults(&state);
    jpeg_set_quality(&state, quality, TRUE);
    jpeg_start_compress(&state, TRUE);
    jpeg_write_marker(&state, JPEG_COM, reinterpret_cast<const JOCTET*>(image_comment.data()),
                      image_comment.size());
    while (state.next_scanline < shape.height) {
      JSAMPROW row = &raw[std::size_t{state.next_scanline} * shape.width * shape.channels];
      jpeg_write_scanlines(&state, &row, 1);
    }
    jpeg_finish_compress(&state);
  });
  const std::unique_ptr<void, void (*)(void*)> owner(bytes, std::free);
  return {bytes, bytes + size};
}

}  // namespace sparserec
