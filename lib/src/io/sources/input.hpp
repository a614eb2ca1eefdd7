// Bytes from a file, standard input or an archive.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sparserec/context.hpp"

struct archive;
struct gzFile_s;

namespace sparserec {

class ArchivePool;

/// The "key=value" of a folder that holds a part of a table.
struct Partition {
  std::string key;
  std::string value;
};

/// A file ("-" is standard input), or one of the files in an archive.
struct Location {
  struct Member {
    std::size_t number = 0;
    std::string name;
    std::shared_ptr<ArchivePool> pool;
  };

  Location(std::filesystem::path file) : path(std::move(file)) {}

  /// For messages.
  std::string name() const;
  /// In lower case, with no folder and no suffix of compression: "ratings.csv".
  std::string plain_name() const;

  std::filesystem::path path;
  std::optional<Member> member;
  std::vector<Partition> partitions;
};

enum class Depth { top, all };

/// What a folder or an archive holds, by name and without hidden files. Nothing for any other path.
/// An archive always gives all that it holds.
std::optional<std::vector<Location>> files_in(const std::filesystem::path& path,
                                              Depth depth = Depth::top);

/// An archive's files, one after another. Anything else is an archive of one file.
class Archive {
 public:
  explicit Archive(const std::filesystem::path& path);
  Archive(const Archive&) = delete;
  Archive& operator=(const Archive&) = delete;

  /// Moves to the next file, and gives its name.
  std::optional<std::string> next_file();
  /// How many files next_file() has given.
  std::size_t files_begun() const { return files_begun_; }
  /// More of the current file, decompressed; empty at its end.
  std::string_view read();
  bool is_container() const;
  /// Whether the file is neither compressed nor an archive.
  bool is_plain() const;
  bool has_failed() const { return has_failed_; }
  /// Of a regular file, as it is stored; otherwise 0.
  std::uint64_t size() const { return size_; }
  Progress progress() const;

 private:
  /// Fills `raw_`, and returns the number of bytes, or -1.
  int read_raw();
  [[noreturn]] void fail_to_read();

  std::string name_;
  std::uint64_t size_ = 0;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::string raw_;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
  std::string block_;
  std::size_t files_begun_ = 0;
  bool has_failed_ = false;
};

/// Open readers of one archive. An archive can only be read forward, so a reader that is done with
/// one file is the quickest way to a later one.
class ArchivePool : public std::enable_shared_from_this<ArchivePool> {
 public:
  /// A reader that has not passed this file. It comes back when it is let go.
  std::shared_ptr<Archive> take(const std::filesystem::path& path, std::size_t number);

 private:
  std::mutex mutex_;
  std::vector<std::shared_ptr<Archive>> idle_;
};

}  // namespace sparserec
