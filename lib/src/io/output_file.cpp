#include "sparserec/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <random>
#include <system_error>
#include <utility>

#include "base/fail.hpp"

namespace sparserec {

namespace {

namespace fs = std::filesystem;

/// A file with no name yet, of which a killed process leaves nothing. Not every file system has
/// them.
std::FILE* open_unnamed(const fs::path& folder) {
  if (access("/proc/self/fd", F_OK) != 0) return nullptr;
  const int file = open((folder / ".").c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
  return file >= 0 ? fdopen(file, "wb") : nullptr;
}

bool name_if_unnamed(std::FILE* file, const fs::path& name) {
  struct stat status{};
  if (fstat(fileno(file), &status) != 0) return false;
  const std::string link = fmt::format("/proc/self/fd/{}", fileno(file));
  return status.st_nlink > 0 ||
         linkat(AT_FDCWD, link.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
}

}  // namespace

OutputFile::OutputFile(const fs::path& path) : path_(path) {
  std::error_code ignored;
  const fs::file_status status = fs::status(path, ignored);
  if (fs::exists(status) && !fs::is_regular_file(status)) {
    file_ = std::fopen(path.c_str(), "wbe");
  } else {
    // Replace what a link points to, not the link.
    if (fs::exists(status)) path_ = fs::canonical(path, ignored);
    temporary_ = fmt::format("{}.{:08x}.partial", path_.string(), std::random_device{}());
    file_ = open_unnamed(path_.parent_path());
    if (file_ == nullptr) file_ = std::fopen(temporary_.c_str(), "wbxe");
    // A file that was private stays private.
    if (file_ != nullptr && fs::exists(status)) {
      fchmod(fileno(file_), static_cast<mode_t>(status.permissions()));
    }
  }
  if (file_ == nullptr) fail_to_write();
}

OutputFile::~OutputFile() {
  if (file_ != nullptr) std::fclose(file_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void OutputFile::write(std::string_view bytes) {
  if (!bytes.empty() && std::fwrite(bytes.data(), bytes.size(), 1, file_) != 1) fail_to_write();
}

void OutputFile::commit() {
  const bool replaces = !temporary_.empty();
  if (std::fflush(file_) != 0 || (replaces && fsync(fileno(file_)) != 0)) fail_to_write();
  if (replaces && !name_if_unnamed(file_, temporary_)) fail_to_write();
  if (std::fclose(std::exchange(file_, nullptr)) != 0) fail_to_write();
  if (replaces && std::rename(temporary_.c_str(), path_.c_str()) != 0) fail_to_write();
  temporary_.clear();
}

void OutputFile::fail_to_write() const {
  const std::string cause = std::generic_category().message(errno);
  fail(ErrorCode::io, "cannot write {}: {}", path_.string(), cause);
}

}  // namespace sparserec
