#include "sparserec/image.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "base/random.hpp"
#include "extras/image/packing.hpp"
#include "io/container.hpp"
#include "linalg/dense.hpp"
#include "support/testing.hpp"

namespace sparserec::testing {
namespace {

Image noise(const ImageShape& shape) {
  Random random(shape.channels, "pixels");
  Image image{shape, std::vector<std::uint16_t>(shape.pixels() * shape.channels)};
  for (std::uint16_t& sample : image.samples) sample = random.below(shape.peak + 1);
  return image;
}

TEST_CASE("packing keeps any integers, and knows their count") {
  using Limits = std::numeric_limits<std::int32_t>;
  const std::vector<std::int32_t> values{0, -1, 300, Limits::min(), Limits::max(), 7};
  CHECK(unpack(pack(values), 6) == values);
  CHECK(unpack(pack({}), 0) == std::vector<std::int32_t>{});
  for (const std::size_t count : {0UL, 5UL, 7UL, 1UL << 40}) CHECK(!unpack(pack(values), count));
}

TEST_CASE("full rank is exact through the file, for every kind of image") {
  const Scratch scratch;
  std::vector<ImageShape> shapes{{9, 5, 1, 1}, {1, 1}, {1, 20}};
  for (std::uint32_t channels = 1; channels <= 4; ++channels) {
    shapes.insert(shapes.end(), {{19, 70, channels, 255}, {21, 17, channels, 65535}});
  }
  for (const ImageShape& shape : shapes) {
    const Image image = noise(shape);
    const auto compressed =
        CompressedImage::compress(image, {.rank = std::min(shape.width, shape.height)});
    compressed.save(scratch.path() / "packed");
    CHECK(std::filesystem::file_size(scratch.path() / "packed") == compressed.bytes());
    write_image(CompressedImage::load(scratch.path() / "packed").restore(),
                scratch.path() / "copy");
    const Image copy = read_image(scratch.path() / "copy");
    CHECK(copy.shape == shape);
    CHECK(copy.samples == image.samples);
  }
}

TEST_CASE("the error is the energy of the dropped singular values") {
  constexpr std::size_t width = 40;
  Image image = noise({width, 90});
  for (std::uint16_t& sample : image.samples) sample = 64 + sample / 2;  // Nothing gets clipped.
  std::vector<double> gram(width * width);
  for (std::size_t row = 0; row < image.samples.size(); row += width) {
    for (std::size_t i = 0; i < gram.size(); ++i) {
      gram[i] += image.samples[row + i / width] * image.samples[row + i % width];
    }
  }
  const std::vector<double> squares = symmetric_eigen(gram, width);
  const double dropped = std::accumulate(squares.begin() + 6, squares.end(), 0.0);
  const double ideal = 10 * std::log10(255.0 * 255 * image.samples.size() / dropped);
  const auto compressed = CompressedImage::compress(image, {.rank = 6});
  CHECK(std::abs(*difference(image, compressed.restore()).psnr - ideal) < 0.03);
  CHECK(compressed.numbers_stored() == 6 * (40 + 90 + 1));

  const double share = 1 - dropped / std::accumulate(squares.begin(), squares.end(), 0.0);
  CHECK(CompressedImage::compress(image, {.energy = share - 1e-4}).ranks()[0] == 6);
  CHECK(CompressedImage::compress(image, {.energy = share + 1e-4}).ranks()[0] == 7);
}

TEST_CASE("a plain channel keeps its own rank, and alpha is exact at any") {
  Image image = noise({30, 20, 4});
  for (std::size_t i = 0; i < image.samples.size(); i += 4) {
    image.samples[i] = 0;
    image.samples[i + 1] = 200;
  }
  const auto compressed = CompressedImage::compress(image, {.rank = 3});
  CHECK(std::ranges::equal(compressed.ranks(), std::vector{0U, 1U, 3U}));
  Image restored = compressed.restore();
  for (std::size_t i = 2; i < image.samples.size(); i += 4) restored.samples[i] = image.samples[i];
  CHECK(restored.samples == image.samples);
}

TEST_CASE("a compressed image has the same bytes at any thread count") {
  const Scratch scratch;
  for (const int threads : {1, 3}) {
    CompressedImage::compress(noise({70, 1100}), {.rank = 3}, {.threads = threads})
        .save(scratch.path() / std::to_string(threads));
  }
  CHECK((read_file(scratch.path() / "1") == read_file(scratch.path() / "3")));
}

TEST_CASE("a picture file that is cut anywhere is refused") {
  const Scratch scratch;
  for (const char* name : {"whole.png", "whole.jpg"}) {
    write_image(noise({16, 12, 3}), scratch.path() / name);
    CHECK(read_image(scratch.path() / name).shape == ImageShape{16, 12, 3});
    const std::string bytes = read_file(scratch.path() / name);
    for (std::size_t size = 0; size < bytes.size(); size += 23) {
      check_error([&] { read_image(scratch.write("cut", bytes.substr(0, size))); },
                  ErrorCode::bad_data, {"cut"});
    }
  }
}

TEST_CASE("a JPEG whose scan header is wrong, as some phones write it, is read") {
  const Scratch scratch;
  write_image(noise({16, 12, 3}), scratch.path() / "right.jpg");
  std::string bytes = read_file(scratch.path() / "right.jpg");
  // The scan's last coefficient follows the marker, its length, and the three components.
  char& last_coefficient = bytes.at(bytes.find("\xFF\xDA") + 12);
  REQUIRE(last_coefficient == 63);
  last_coefficient = 0;
  CHECK(read_image(scratch.write("phone.jpg", bytes)).samples ==
        read_image(scratch.path() / "right.jpg").samples);
}

TEST_CASE("a compressed image whose header does not fit its arrays does not open") {
  const Scratch scratch;
  const auto open = [&](const std::vector<std::uint32_t>& header) {
    Arrays arrays;
    arrays.put("header", header);
    arrays.put("scales", std::vector{2.0F});
    arrays.put("codes", pack(std::vector{3, 4, 5}));
    save_container(scratch.path() / "made", "image", arrays, {});
    return CompressedImage::load(scratch.path() / "made");
  };
  CHECK(open({1, 2, 1, 1, 255, 1}).restore().samples == std::vector<std::uint16_t>{24, 30});
  check_error([&] { open({2, 2, 1, 1, 255, 1}); }, ErrorCode::bad_data, {"made", "Upgrade"});
  const std::vector<std::vector<std::uint32_t>> headers{{},
                                                        {1, 3, 1, 1, 255, 1},
                                                        {1, 2, 1, 2, 255, 1},
                                                        {1, 2, 1, 3, 255, 1},
                                                        {1, 2, 1, 1, 7, 1},
                                                        {1, 2, 1, 1, 255, 9},
                                                        {1, 0, 3, 1, 255, 0},
                                                        {1, 60000, 60000, 1, 255, 1}};
  for (const auto& header : headers)
    check_error([&] { open(header); }, ErrorCode::bad_data, {"made"});
}

TEST_CASE("the comparison stays within its page, whatever the shape") {
  for (const ImageShape& shape : {ImageShape{1, 1}, {3000, 2, 2}, {2, 300, 3, 65535}}) {
    const RankComparison comparison = compare_ranks(noise(shape));
    CHECK(comparison.trials.size() == 1);
    CHECK(std::max(comparison.picture.shape.width, comparison.picture.shape.height) < 2200);
  }
}

}  // namespace
}  // namespace sparserec::testing
