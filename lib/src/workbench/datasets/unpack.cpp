#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <memory>
#include <new>
#include <vector>

#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "io/sources/input.hpp"
#include "sparserec/output_file.hpp"
#include "workbench/datasets/sources.hpp"

namespace sparserec::workbench {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_entries = 10'000;
constexpr std::size_t block_bytes = 1 << 18;

/// With no links in the archive, a relative path without ".." cannot leave the folder.
fs::path safe_path(archive_entry* entry) {
  const char* const name = archive_entry_pathname(entry);
  fs::path path = name == nullptr ? "" : name;
  if (path.empty() || path.is_absolute() || std::ranges::count(path, fs::path("..")) > 0) {
    fail(ErrorCode::bad_data, "the archive's entry '{}' leads outside its folder", path.string());
  }
  const auto type = archive_entry_filetype(entry);
  if ((type != AE_IFREG && type != AE_IFDIR) || archive_entry_hardlink(entry) != nullptr) {
    fail(ErrorCode::bad_data, "the archive's entry '{}' is not a plain file", path.string());
  }
  return path;
}

class Unpacker {
 public:
  Unpacker(const fs::path& path, std::uint64_t max_bytes, const Context& context)
      : max_bytes_(max_bytes), context_(context) {
    if (!archive_) throw std::bad_alloc();
    // By its directory, at the end, so that a zip cut between two files does not pass as whole.
    archive_read_support_format_zip_seekable(archive_.get());
    archive_read_support_format_tar(archive_.get());
    archive_read_support_filter_gzip(archive_.get());
    archive_read_support_filter_bzip2(archive_.get());
    archive_read_support_filter_xz(archive_.get());
    if (archive_read_open_filename(archive_.get(), path.c_str(), block_bytes) != ARCHIVE_OK) {
      refuse_as_damaged();
    }
  }

  /// Null after the last.
  archive_entry* next_entry() {
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(archive_.get(), &entry);
    if (status == ARCHIVE_EOF) return nullptr;
    if (status != ARCHIVE_OK) refuse_as_damaged();
    if (++entries_ > max_entries) fail(ErrorCode::bad_data, "it has over {} entries", max_entries);
    return entry;
  }

  void save_entry(const fs::path& path) {
    fs::create_directories(path.parent_path());
    OutputFile file(path);
    while (const la_ssize_t size = archive_read_data(archive_.get(), block_.data(), block_bytes)) {
      if (size < 0) refuse_as_damaged();
      count(size);
      file.write({block_.data(), static_cast<std::size_t>(size)});
    }
    file.commit();
  }

  bool is_gzipped() const { return archive_filter_code(archive_.get(), 0) == ARCHIVE_FILTER_GZIP; }

 private:
  void count(std::uint64_t bytes) {
    written_ += bytes;
    if (written_ > max_bytes_) {
      fail(ErrorCode::bad_data, "it unpacks to more than the set's limit of {} MB",
           max_bytes_ / 1'000'000);
    }
    checkpoint(context_, {"unpacking, bytes", written_});
  }

  [[noreturn]] void refuse_as_damaged() const {
    const char* const cause = archive_error_string(archive_.get());
    fail(ErrorCode::bad_data, "the archive is damaged ({})",
         cause == nullptr ? "cut short" : cause);
  }

  std::unique_ptr<archive, decltype(&archive_read_free)> archive_{archive_read_new(),
                                                                  archive_read_free};
  std::vector<char> block_ = std::vector<char>(block_bytes);
  std::uint64_t max_bytes_;
  const Context& context_;
  std::uint64_t written_ = 0;
  std::size_t entries_ = 0;
};

}  // namespace

void unpack(const fs::path& archive_path, const fs::path& folder, std::uint64_t max_bytes,
            const Context& context) {
  Unpacker unpacker(archive_path, max_bytes, context);
  while (archive_entry* const entry = unpacker.next_entry()) {
    const fs::path path = safe_path(entry);
    if (archive_entry_filetype(entry) == AE_IFREG) unpacker.save_entry(folder / path);
  }
  if (!unpacker.is_gzipped()) return;
  // libarchive does not verify gzip's checksum, and our reader does.
  for (Archive again(archive_path); again.next_file();) checkpoint(context);
}

}  // namespace sparserec::workbench
