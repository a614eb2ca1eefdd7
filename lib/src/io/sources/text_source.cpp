#include "io/sources/text_source.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <utility>

#include "base/fail.hpp"
#include "base/strings.hpp"

namespace sparserec {
namespace {

constexpr std::size_t block_size = 1 << 16;

/// Throws if bytes that are not text start as a known kind of file does.
void refuse_known_format(std::string_view bytes, const std::string& name) {
  constexpr std::string_view convert = "which is not read. Save it as Parquet or CSV";
  constexpr std::string_view unpack = "within another file. Unpack the outer one";
  constexpr std::array<std::array<std::string_view, 3>, 11> formats{{
      {"PAR1", "Parquet", "which is read only as ratings or items, and only from a plain file"},
      {"ARROW1", "a Feather or Arrow file", convert},
      {"ORC", "ORC", convert},
      {"Obj\x01", "Avro", convert},
      {"SQLite format", "an SQLite database", convert},
      {"\x80\x04\x95", "a pickle", convert},
      {"\x80\x05\x95", "a pickle", convert},
      {"\x1F\x8B", "gzip", unpack},
      {"\x28\xB5\x2F\xFD", "zstd", unpack},
      {"BZh", "bzip2", unpack},
      {"PK\x03\x04", "zip", unpack},
  }};
  for (const auto& [magic, format, remedy] : formats) {
    if (bytes.starts_with(magic)) fail(ErrorCode::bad_data, "{} is {}, {}", name, format, remedy);
  }
}

}  // namespace

TextSource::TextSource(const Location& location, const std::string& encoding,
                       const Context& context)
    : context_(context),
      name_(location.name()),
      path_(location.path),
      decoder_(encoding),
      archive_(location.member ? location.member->pool->take(location.path, location.member->number)
                               : std::make_shared<Archive>(location.path)),
      must_be_alone_(!location.member) {
  const std::size_t number = location.member ? location.member->number : 0;
  while (archive_->files_begun() <= number && !has_ended_) has_ended_ = !archive_->next_file();
  if (archive_->is_plain() && archive_->size() > 0) range_.emplace(path_, 0, archive_->size());
}

std::span<char> TextSource::room_for(std::size_t size) {
  if (text_.size() < end_ + size) text_.resize(end_ + size);
  return {text_.data() + end_, size};
}

// The bytes land where their text belongs, since most files are ASCII and need nothing more.
void TextSource::read_from_range(FileRange& range, std::size_t wanted) {
  if (range.left() == 0) return decode({});
  const std::span<char> room =
      room_for(std::min<std::uint64_t>(std::max(wanted, block_size), range.left()));
  std::atomic<bool> is_text = decoder_->keeps_ascii();
  std::atomic<bool> has_quotes = has_quotes_;
  range.read(room, context_, [&](std::string_view block) {
    if (!has_quotes && block.find('"') != npos) has_quotes = true;
    if (!is_ascii(block) || block.find('\0') != npos) is_text = false;
  });
  if (is_text) {
    has_quotes_ = has_quotes;
    end_ += room.size();
    is_at_start_ = false;
    return;
  }
  const std::string bytes(room.begin(), room.end());
  for (std::size_t at = 0; at < bytes.size(); at += block_size) {
    decode(std::string_view(bytes).substr(at, block_size));
  }
}

void TextSource::read_from_archive() {
  decode(archive_->read());
  if (has_ended_ && must_be_alone_ && archive_->is_container() && archive_->next_file()) {
    fail(ErrorCode::bad_data, "{} holds several files. Unpack it, and name one", name_);
  }
}

void TextSource::decode(std::string_view bytes) {
  has_ended_ = bytes.empty();
  decoded_.clear();
  const bool is_valid =
      has_ended_ ? !decoder_->is_inside_character() : decoder_->decode(bytes, decoded_);
  const std::size_t size = std::min(decoded_.find('\0'), decoded_.size());
  has_quotes_ = has_quotes_ || decoded_.find('"') != npos;
  decoded_.copy(room_for(size).data(), size);
  end_ += size;
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (is_at_start_ && window().starts_with(byte_order_mark)) start_ = byte_order_mark.size();
  const bool was_at_start = std::exchange(is_at_start_, is_at_start_ && size == 0);
  if (!is_valid || size < decoded_.size()) {
    if (was_at_start) refuse_known_format(bytes, name_);
    fail(ErrorCode::bad_data,
         "{}, line {}: this is not {} text. If it is text, give its ⟦encoding⟧, such as "
         "windows-1252, or utf-16 for what Windows calls Unicode",
         name_, line(window().size()), decoder_->encoding());
  }
}

void TextSource::read_ahead(std::size_t size) {
  const auto needs_more = [&] { return !has_ended_ && !fault_ && window().size() < size; };
  if (needs_more() && start_ > 0) {
    std::memmove(text_.data(), window().data(), window().size());
    end_ -= std::exchange(start_, 0);
  }
  try {
    while (needs_more()) {
      if (range_) {
        read_from_range(*range_, size - window().size());
      } else {
        read_from_archive();
      }
    }
  } catch (const Error& error) {
    if (error.code() != ErrorCode::bad_data) throw;
    fault_ = std::current_exception();
  }
}

std::string_view TextSource::peek(std::size_t size) {
  read_ahead(size);
  if (fault_ && window().size() < size) std::rethrow_exception(fault_);
  return window().substr(0, size);
}

std::uint64_t TextSource::line(std::size_t ahead) const {
  return line_ + count_line_ends(window().substr(0, ahead));
}

void TextSource::advance(std::size_t size) { advance(size, line(size) - line_); }

void TextSource::advance(std::size_t size, std::uint64_t line_ends) {
  start_ += size;
  line_ += line_ends;
}

void TextSource::keep_to(const LineRange& lines) {
  range_.emplace(path_, lines.begin, lines.end);
  decoder_.emplace(std::string(decoder_->encoding()));
  has_ended_ = false;
  fault_ = nullptr;
  is_at_start_ = lines.begin == 0;
  start_ = end_ = 0;
  line_ = lines.first_line;
}

std::uint64_t count_line_ends(std::string_view text) {
  if (text.empty()) return 0;
  std::uint64_t count = text.back() == '\n' || text.back() == '\r' ? 1 : 0;
  constexpr std::size_t span = 240;  // Its count fits a byte, so the loop vectorises in bytes.
  for (std::size_t first = 0; first + 1 < text.size(); first += span) {
    const std::size_t end = std::min(first + span, text.size() - 1);
    std::uint8_t ends = 0;
    for (std::size_t i = first; i < end; ++i) {
      ends += static_cast<int>(text[i] == '\n') |
              (static_cast<int>(text[i] == '\r') & static_cast<int>(text[i + 1] != '\n'));
    }
    count += ends;
  }
  return count;
}

}  // namespace sparserec
