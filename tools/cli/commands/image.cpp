#include "sparserec/image.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "command.hpp"
#include "output_path.hpp"

namespace sparserec::cli {
namespace {

Option threshold_option() {
  return {"threshold", "VALUE", "a bitmap's pixel is 1 above this value (default: 0.5)"};
}

double threshold(const Call& call, const ImageShape& shape) {
  if (call.has("threshold") && !shape.is_bitmap()) {
    bad_call("--threshold is for bitmaps, and this image has shades. Leave it out");
  }
  return call.real("threshold", 0, 1).value_or(default_threshold);
}

Record image_record(const std::string& output, const CompressedImage& compressed) {
  const ImageShape& shape = compressed.shape();
  return {{"output", output},
          {"width", shape.width},
          {"height", shape.height},
          {"channels", shape.channels},
          {"rank", std::ranges::max(compressed.ranks())}};
}

void compress(const Call& call) {
  call.exactly_one_of({"rank", "energy"});
  const CompressionOptions options{call.integer("rank", 1, ImageShape::max_side),
                                   call.real("energy", 0, 1)};
  const std::string output = output_path(call);
  const Image image = read_image(call.arguments()[0], call.context());
  const CompressedImage compressed = CompressedImage::compress(image, options, call.context());
  const ImageDifference error =
      difference(image, compressed.restore(default_threshold, call.context()));
  compressed.save(output, call.context());

  const std::size_t numbers = image.shape.pixels() * image.shape.colors();
  if (compressed.numbers_stored() > numbers) {
    call.notice("at this rank the factors hold more numbers than the image does");
  }
  Record report = image_record(output, compressed);
  report.insert(report.end(), {{"numbers_stored", compressed.numbers_stored()},
                               {"numbers_original", numbers},
                               {"bytes", compressed.bytes()},
                               {"psnr", error.psnr},
                               {"exact", !error.psnr}});
  if (image.shape.is_bitmap()) report.emplace_back("wrong_pixels", error.wrong_pixels);
  print_written(call, report);
}

void restore(const Call& call) {
  const std::string output = output_path(call);
  const CompressedImage compressed = CompressedImage::load(call.arguments()[0], call.context());
  write_image(compressed.restore(threshold(call, compressed.shape()), call.context()), output,
              call.context());
  print_written(call, image_record(output, compressed));
}

std::vector<std::size_t> listed_ranks(const Call& call) {
  std::vector<std::size_t> ranks;
  if (!call.has("ranks")) return ranks;
  std::string list = call.required("ranks") + ',';
  std::ranges::replace(list, ' ', ',');
  const char* const end = list.data() + list.size();
  for (const char* at = list.data(); at != end; ++at) {
    if (*at == ',') continue;
    at = std::from_chars(at, end, ranks.emplace_back()).ptr;
    if (*at != ',' || ranks.back() == 0) {
      bad_call(
          fmt::format("--ranks must be a list such as 5,20,50; got '{}'", call.required("ranks")));
    }
  }
  return ranks;
}

void compare(const Call& call) {
  const std::vector<std::size_t> ranks = listed_ranks(call);
  const std::string output = output_path(call);
  const Image image = read_image(call.arguments()[0], call.context());
  const RankComparison comparison =
      compare_ranks(image, ranks, threshold(call, image.shape), call.context());
  write_image(comparison.picture, output, call.context());
  if (writes_to_standard_output(call)) return;

  std::vector<Column> columns{{"rank"}, {"numbers_stored"}, {"bytes"}, {"psnr", 2}};
  if (image.shape.is_bitmap()) columns.push_back({"wrong_pixels"});
  RowPrinter rows(call.format(), columns);
  for (const RankComparison::Trial& trial : comparison.trials) {
    rows.add({trial.rank, trial.numbers_stored, trial.bytes, trial.difference.psnr,
              trial.difference.wrong_pixels});
  }
  rows.finish();
}

}  // namespace

Command image_compress_command() {
  return {.name = "image compress",
          .arguments = {"IMAGE"},
          .summary = "Store an image at low rank.",
          .details =
              "IMAGE is a PNG, a JPEG, or a bitmap as lines of 0 and 1. Each colour channel has "
              "its own SVD, and transparency is kept exactly. The PSNR, in decibels, is that of "
              "what 'image restore' gives.",
          .groups = {{"Compressing",
                      {{"rank", "K", "how many singular values to keep"},
                       {"energy", "SHARE", "keep the fewest that hold this share, such as 0.995"},
                       {"output", "FILE", "the file to write"},
                       force_option()}}},
          .examples = {"sparserec image compress photo.jpg --rank 50 --output photo.svd",
                       "sparserec image compress digit.txt --energy 0.9 --output digit.svd"},
          .run = compress};
}

Command image_restore_command() {
  return {
      .name = "image restore",
      .arguments = {"FILE"},
      .summary = "Turn a compressed image back into a picture.",
      .details = "A JPEG adds losses of its own; a PNG adds none.",
      .groups = {{"Restoring",
                  {{"output", "IMAGE", "the .png, the .jpg or, for a bitmap, the .txt to write"},
                   force_option(),
                   threshold_option()}}},
      .examples = {"sparserec image restore photo.svd --output restored.png",
                   "sparserec image restore digit.svd --threshold 0.8 --output restored.txt"},
      .run = restore};
}

Command image_compare_command() {
  return {
      .name = "image compare",
      .arguments = {"IMAGE"},
      .summary = "Draw an image at several ranks, side by side.",
      .details = "The figures are those that 'image compress' gives at each rank.",
      .groups = {{"Comparing",
                  {{"ranks", "LIST", "such as 5,20,50 (default: up to five that suit its size)"},
                   {"output", "IMAGE", "the .png or .jpg to write"},
                   force_option(),
                   threshold_option()}}},
      .examples = {"sparserec image compare photo.jpg --ranks 5,20,50 --output ranks.png"},
      .run = compare};
}

}  // namespace sparserec::cli
