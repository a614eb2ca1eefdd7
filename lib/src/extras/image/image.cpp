#include "sparserec/image.hpp"

#include <algorithm>
#include <cmath>

#include "base/fail.hpp"
#include "base/memory.hpp"
#include "base/parallel.hpp"
#include "base/strings.hpp"
#include "extras/image/formats.hpp"
#include "extras/lsi/lines.hpp"
#include "io/sources/input.hpp"
#include "sparserec/output_file.hpp"

namespace sparserec {
namespace {

std::string read_bytes(const std::filesystem::path& path, std::string_view name,
                       const Context& context) {
  constexpr double max_bytes = 9.0 * ImageShape::max_pixels;
  Archive archive(path);
  std::string bytes;
  if (!archive.next_file()) return bytes;
  if (archive.is_container()) {
    fail(ErrorCode::bad_data, "{} is an archive. Unpack it, and name one image", name);
  }
  for (std::string_view piece; !(piece = archive.read()).empty(); bytes += piece) {
    if (bytes.size() > max_bytes) {
      fail(ErrorCode::bad_data, "{} is larger than the limit of {}", name, format_bytes(max_bytes));
    }
    require_memory(context, 2.0 * bytes.size(), "reading the image");
    checkpoint(context, archive.progress());
  }
  return bytes;
}

/// Appends a line's pixels. False unless they are 0 and 1, either all joined or all apart.
bool append_pixels(std::string_view line, std::vector<std::uint16_t>& pixels) {
  constexpr std::string_view separators = " \t,;";
  std::size_t count = 0;
  std::size_t runs = 0;
  bool is_in_run = false;
  for (const char c : line) {
    const bool is_pixel = c == '0' || c == '1';
    if (!is_pixel && separators.find(c) == std::string_view::npos) return false;
    if (is_pixel) pixels.push_back(c - '0');
    count += is_pixel ? 1 : 0;
    runs += is_pixel && !is_in_run ? 1 : 0;
    is_in_run = is_pixel;
  }
  return runs == 1 || runs == count;
}

Image decode_bitmap(std::string_view text, std::string_view name, const Context& context) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  require_memory(context, 5.0 * text.size(), "reading the image");
  Image image{{.peak = 1}};
  for (std::uint64_t number = 1; !text.empty(); ++number) {
    const std::string_view line = take_line(text);
    if (!append_pixels(line, image.samples)) {
      fail(ErrorCode::bad_data,
           "{} is not a PNG or a JPEG, and its line {} is not a bitmap's row of 0 and 1 in plain "
           "ASCII. Convert it to one of these",
           name, number);
    }
    const std::size_t width = image.samples.size() - image.shape.pixels();
    if (width == 0) continue;
    if (image.shape.height++ == 0) image.shape.width = width;
    if (width != image.shape.width) {
      fail(ErrorCode::bad_data, "{}, line {}: the row has {} pixels, and those above have {}", name,
           number, width, image.shape.width);
    }
    validate(image.shape, name);
  }
  if (image.samples.empty()) fail(ErrorCode::bad_data, "{} is empty", name);
  return image;
}

std::string encode_bitmap(const Image& image) {
  std::string text;
  for (std::size_t i = 0; i < image.samples.size(); ++i) {
    text += image.samples[i] == 0 ? '0' : '1';
    if ((i + 1) % image.shape.width == 0) text += '\n';
  }
  return text;
}

std::string encode(const Image& image, const std::filesystem::path& path) {
  const std::string extension = ascii_lower(path.extension().string());
  const ImageShape& shape = image.shape;
  if (shape.is_bitmap() && (extension.empty() || extension == ".txt")) return encode_bitmap(image);
  if (extension.empty() || extension == ".png") return encode_png(image);
  const bool suits_jpeg = shape.peak == 255 && !shape.has_alpha();
  if (suits_jpeg && (extension == ".jpg" || extension == ".jpeg")) return encode_jpeg(image);
  fail(ErrorCode::invalid_argument, "cannot write {}: for this image the name must end in .png{}",
       path.string(),
       shape.is_bitmap() ? " or .txt"
       : suits_jpeg      ? " or .jpg"
                         : "");
}

}  // namespace

void validate(const ImageShape& shape, std::string_view name) {
  if (std::max(shape.width, shape.height) > ImageShape::max_side ||
      shape.pixels() > ImageShape::max_pixels) {
    fail(ErrorCode::bad_data,
         "{} has {} × {} pixels, and the limit is {} million, with {} on a side. Scale it down",
         name, shape.width, shape.height, ImageShape::max_pixels / 1'000'000, ImageShape::max_side);
  }
  const bool is_known =
      shape.is_bitmap() ? shape.channels == 1 : shape.peak == 255 || shape.peak == 65535;
  if (!is_known || shape.pixels() == 0 || shape.channels < 1 || shape.channels > 4) {
    fail(ErrorCode::bad_data, "{} cannot be {} × {} pixels of {} channels up to {}", name,
         shape.width, shape.height, shape.channels, shape.peak);
  }
}

void validate(const Image& image) {
  validate(image.shape, "the image");
  const std::size_t count = image.shape.pixels() * image.shape.channels;
  if (image.samples.size() != count || std::ranges::max(image.samples) > image.shape.peak) {
    fail(ErrorCode::bad_data, "the image must have {} samples, none above {}", count,
         image.shape.peak);
  }
}

void admit(const ImageShape& shape, std::string_view name, const Context& context) {
  validate(shape, name);
  require_memory(context, 5.0 * shape.pixels() * shape.channels, name);
}

bool completes(std::jmp_buf& on_error, FunctionRef<void()> calls) {
  if (setjmp(on_error) != 0) return false;
  calls();
  return true;
}

Image read_image(const std::filesystem::path& path, const Context& context) {
  const std::string name = Location(path).name();
  const std::string bytes = read_bytes(path, name, context);
  Image image = bytes.starts_with("\x89PNG")    ? decode_png(bytes, name, context)
                : bytes.starts_with("\xFF\xD8") ? decode_jpeg(bytes, name, context)
                                                : decode_bitmap(bytes, name, context);
  image.readers = Readers::of(path);
  return image;
}

void write_image(const Image& image, const std::filesystem::path& path, const Context& context) {
  validate(image);
  const std::string bytes = encode(image, path);
  // A bitmap in text has no place for our mark. One that is a pixel wide is more likely a list.
  const auto is_ours = [](std::string_view start) {
    return start.find(image_comment) != std::string_view::npos ||
           (start.find_first_not_of("01\n") == std::string_view::npos && start.find('\n') > 1);
  };
  OutputFile file(path, {"an image that sparserec wrote", is_ours, context.force, image.readers});
  file.write(bytes);
  file.commit();
}

ImageDifference difference(const Image& original, const Image& copy) {
  validate(original);
  validate(copy);
  const ImageShape& shape = original.shape;
  if (shape != copy.shape) fail(ErrorCode::invalid_argument, "the images differ in shape");
  ImageDifference found;
  std::uint64_t squares = 0;
  for (std::size_t first = 0; first < original.samples.size(); first += shape.channels) {
    const std::uint64_t before = squares;
    for (std::size_t at = first; at < first + shape.colors(); ++at) {
      const std::int64_t error = original.samples[at] - copy.samples[at];
      squares += error * error;
    }
    found.wrong_pixels += squares > before ? 1 : 0;
  }
  const double mean_square = static_cast<double>(squares) / (shape.pixels() * shape.colors());
  if (squares > 0) found.psnr = 20 * std::log10(shape.peak / std::sqrt(mean_square));
  return found;
}

}  // namespace sparserec
