// Bytes, and then text, from a file, standard input or an archive.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/decode.hpp"
#include "sparserec/context.hpp"

struct archive;
struct gzFile_s;

namespace sparserec {

/// A file ("-" is standard input), or one of the files in an archive.
struct Location {
  struct Member {
    std::size_t number = 0;
    std::string name;
  };

  Location(std::filesystem::path file) : path(std::move(file)) {}

  /// For messages.
  std::string name() const;
  /// In lower case, with no folder and no suffix of compression: "ratings.csv".
  std::string plain_name() const;

  std::filesystem::path path;
  std::optional<Member> member;
};

/// What a folder or an archive holds, by name and without hidden files. Nothing for any other path.
std::optional<std::vector<Location>> files_in(const std::filesystem::path& path);

/// An archive's files, one after another. Anything else is an archive of one file.
class Archive {
 public:
  explicit Archive(const std::filesystem::path& path);
  Archive(const Archive&) = delete;
  Archive& operator=(const Archive&) = delete;

  /// Moves to the next file, and gives its name.
  std::optional<std::string> next_file();
  /// More of the current file, decompressed; empty at its end.
  std::string_view read();
  bool is_container() const;
  /// Whether the file is neither compressed nor an archive.
  bool is_plain() const;
  /// From now on `read` gives the bytes [begin, end) of a plain file.
  void restrict_to(std::uint64_t begin, std::uint64_t end);
  Progress progress() const;

 private:
  /// Fills `raw_`, and returns the number of bytes, or -1.
  int read_raw();
  [[noreturn]] void fail_to_read() const;

  std::string name_;
  std::uint64_t size_ = 0;
  std::optional<std::uint64_t> left_;  // Of a restricted file's `size_` bytes.
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::string raw_;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
  std::string block_;
};

/// A window on a file's text, in UTF-8 and with no byte-order mark. The file is read only once.
class TextSource {
 public:
  TextSource(const Location& location, const std::string& encoding);

  /// The next `size` bytes, or all that are left. Valid until the next call.
  std::string_view peek(std::size_t size);
  /// Moves past bytes that `peek` gave.
  void advance(std::size_t size);
  /// Moves to the start of this process's lines of the file, and ends with them.
  void take_share(const Context& context);
  const std::string& name() const { return name_; }
  /// Of the next byte, from 1.
  std::uint64_t line() const { return line_; }
  Progress progress() const { return archive_.progress(); }

 private:
  void read_more();

  std::string name_;
  std::filesystem::path path_;
  std::optional<Decoder> decoder_;  // Optional only so that it can start anew.
  Archive archive_;
  bool must_be_alone_;
  bool has_ended_ = false;
  bool is_at_start_ = true;
  std::string text_;
  std::size_t start_ = 0;
  std::uint64_t line_ = 1;
};

/// The line ends in a text: LF, CR LF or CR.
std::uint64_t count_line_ends(std::string_view text);

}  // namespace sparserec
