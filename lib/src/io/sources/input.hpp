// Bytes from a file, standard input or an archive.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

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
  /// Of a regular file, as it is stored; otherwise 0.
  std::uint64_t size() const { return size_; }
  Progress progress() const;

 private:
  /// Fills `raw_`, and returns the number of bytes, or -1.
  int read_raw();
  [[noreturn]] void fail_to_read() const;

  std::string name_;
  std::uint64_t size_ = 0;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::string raw_;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
  std::string block_;
};

}  // namespace sparserec
