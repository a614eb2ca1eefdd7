#pragma once

#include <cstdint>
#include <exception>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "io/sources/decode.hpp"
#include "io/sources/file_range.hpp"
#include "io/sources/input.hpp"

namespace sparserec {

/// Whole lines of a file, as the bytes [begin, end).
struct LineRange {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  std::uint64_t first_line = 1;
};

/// A window on a file's text, in UTF-8 and with no byte-order mark. The file is read only once.
class TextSource {
 public:
  TextSource(const Location& location, const std::string& encoding, const Context& context);

  /// The next `size` bytes, or all that are left. Valid until the next call.
  std::string_view peek(std::size_t size);
  /// Reads that far in one go, which all threads can share. A fault waits until `peek` reaches it.
  void read_ahead(std::size_t size);
  /// Moves past bytes that `peek` gave.
  void advance(std::size_t size);
  /// The same, where their line ends have been counted.
  void advance(std::size_t size, std::uint64_t line_ends);
  /// Moves to the start of these lines of a plain file, and ends with them.
  void keep_to(const LineRange& lines);
  const std::string& name() const { return name_; }
  /// Whether any text so far has held a `"`. The threads that read it have looked.
  bool has_quotes() const { return has_quotes_; }
  /// Neither compressed nor in an archive.
  bool is_plain() const { return archive_->is_plain(); }
  /// Of the byte that is `ahead` bytes past the next, from 1.
  std::uint64_t line(std::size_t ahead = 0) const;
  Progress progress() const { return range_ ? range_->progress() : archive_->progress(); }

 private:
  std::string_view window() const { return {text_.data() + start_, end_ - start_}; }
  std::span<char> room_for(std::size_t size);
  void read_from_range(FileRange& range, std::size_t wanted);
  void read_from_archive();
  /// Empty `bytes` mark the end of the text.
  void decode(std::string_view bytes);

  const Context& context_;
  std::string name_;
  std::filesystem::path path_;
  std::optional<Decoder> decoder_;  // Optional only so that it can start anew.
  std::shared_ptr<Archive> archive_;
  std::optional<FileRange> range_;  // It stands in for the archive of a plain, regular file.
  bool must_be_alone_;
  bool has_ended_ = false;
  bool is_at_start_ = true;
  bool has_quotes_ = false;
  std::exception_ptr fault_;  // It lies at the end of the window.
  std::string decoded_;
  std::string text_;  // It only grows. The window is [start_, end_).
  std::size_t start_ = 0;
  std::size_t end_ = 0;
  std::uint64_t line_ = 1;
};

/// The line ends in a text: LF, CR LF or CR.
std::uint64_t count_line_ends(std::string_view text);

}  // namespace sparserec
