// Streams made by hand, with what the writers of Parquet never give: offsets, and slices of
// structs.
#include <array>
#include <cerrno>

#include "io/arrow/abi.hpp"
#include "sparserec/read.hpp"
#include "support/testing.hpp"

namespace sparserec {
namespace {

template <class Structure>
void mark_released(Structure* structure) {
  structure->release = nullptr;
}

/// Six rows, of which each batch shows the last four. The fourth has no user.
class Stream {
 public:
  Stream(int batches, int status) : batches_left_(batches), status_at_end_(status) {}

  ArrowArrayStream get() {
    return {[](ArrowArrayStream* stream, ArrowSchema* out) { return of(stream).schema(*out); },
            [](ArrowArrayStream* stream, ArrowArray* out) { return of(stream).next(*out); },
            [](ArrowArrayStream*) { return "the query was stopped"; },
            [](ArrowArrayStream* stream) {
              ++of(stream).releases;
              stream->release = nullptr;
            },
            this};
  }

  int releases = 0;
  std::array<std::int8_t, 7> codes{9, 9, 9, 1, 0, 0, 1};  // Its array starts one further on.

 private:
  static Stream& of(ArrowArrayStream* stream) {
    return *static_cast<Stream*>(stream->private_data);
  }

  int schema(ArrowSchema& out) {
    out = {
        .format = "+s", .n_children = 3, .children = fields_of_.data(), .release = mark_released};
    return 0;
  }

  int next(ArrowArray& out) {
    if (batches_left_-- == 0) return status_at_end_;
    out = {.length = 4,
           .offset = 2,
           .n_children = 3,
           .children = arrays_of_.data(),
           .release = mark_released};
    return 0;
  }

  int batches_left_;
  int status_at_end_;
  ArrowSchema words_{.format = "U"};
  std::array<ArrowSchema, 3> fields_{
      {{"i", "user"}, {.format = "c", .name = "item", .dictionary = &words_}, {"tsm:", "time"}}};
  std::array<ArrowSchema*, 3> fields_of_{fields_.data(), &fields_[1], &fields_[2]};

  std::uint8_t has_user_ = 0b110111;
  std::array<std::int32_t, 6> users_{1, 2, -3, 4, 5, 5};
  std::array<std::int64_t, 3> ends_{0, 3, 6};
  std::array<std::int64_t, 6> times_{0, 0, 1'706'706'000'999, 1, 2'000, 3'000};
  std::array<const void*, 2> user_buffers_{&has_user_, users_.data()};
  std::array<const void*, 2> code_buffers_{nullptr, codes.data()};
  std::array<const void*, 3> word_buffers_{nullptr, ends_.data(), "teajam"};
  std::array<const void*, 2> time_buffers_{nullptr, times_.data()};
  ArrowArray dictionary_{2, 0, 0, 3, 0, word_buffers_.data()};
  std::array<ArrowArray, 3> arrays_{{{6, -1, 0, 2, 0, user_buffers_.data()},
                                     {6, 0, 1, 2, 0, code_buffers_.data(), nullptr, &dictionary_},
                                     {6, 0, 0, 2, 0, time_buffers_.data()}}};
  std::array<ArrowArray*, 3> arrays_of_{arrays_.data(), &arrays_[1], &arrays_[2]};
};

TEST_CASE("a stream is read as a file is, and released once") {
  Stream source(100, 0);
  ArrowArrayStream stream = source.get();
  const Ratings ratings = read_ratings(stream);
  CHECK(ratings.provenance().first_row == "user -3, item jam, 2024-01-31 13:00:00");
  CHECK(ratings.events().size() == 300);
  CHECK(testing::to_dense(ratings.matrix()) == testing::Dense{{100, 100}, {100, 0}});
  CHECK(ratings.provenance().notes.front().ends_with("(guests) left out: 100"));
  CHECK(source.releases == 1);
  testing::check_error([&] { read_ratings(stream); }, ErrorCode::invalid_argument, {"already"});
}

TEST_CASE("a stream's fault is passed on, and it is still released") {
  for (const int batches : {0, 100}) {
    Stream source(batches, EIO);
    ArrowArrayStream stream = source.get();
    testing::check_error([&] { read_ratings(stream); }, ErrorCode::bad_data,
                         {"the query was stopped"});
    CHECK(source.releases == 1);
  }
  Stream source(1, 0);
  ArrowArrayStream stream = source.get();
  testing::check_error([&] { read_ratings(stream, {.values = {.scale = Scale{5, 1}}}); },
                       ErrorCode::invalid_argument);
  CHECK(source.releases == 1);

  Stream damaged(1, 0);
  damaged.codes.back() = 2;
  stream = damaged.get();
  testing::check_error([&] { read_ratings(stream); }, ErrorCode::bad_data,
                       {"'item'", "dictionary"});
}

TEST_CASE("a stream may hold the items") {
  Stream source(1, 0);
  ArrowArrayStream stream = source.get();
  const testing::Scratch scratch;
  const Ratings ratings = read_ratings(scratch.write("log.csv", "a,tea\n"),
                                       {.keep_unrated_items = true, .item_stream = &stream});
  CHECK(ratings.items().find("jam"));
  CHECK(source.releases == 1);
}

}  // namespace
}  // namespace sparserec
