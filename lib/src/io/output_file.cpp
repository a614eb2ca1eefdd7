#include "sparserec/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>
#include <xxhash.h>

#include <cerrno>
#include <fstream>
#include <memory>
#include <random>
#include <system_error>
#include <utility>

#include "base/fail.hpp"

namespace sparserec {

namespace {

namespace fs = std::filesystem;

/// Where a chain of links ends, whether or not a file is there. One that stands for an open
/// descriptor is an end.
fs::path follow_links(fs::path path) {
  constexpr int most_links = 40;
  std::error_code error;
  for (int links = 0; fs::is_symlink(path, error); ++links) {
    const fs::path folder = fs::canonical(path.parent_path() / ".", error);
    if (folder.string().starts_with("/proc/")) return folder / path.filename();
    if (links == most_links)
      fail(ErrorCode::io, "cannot write {}: its links form a circle", path.string());
    path = folder / fs::read_symlink(path, error);
  }
  return path;
}

/// A copy of one of our descriptors shares its place in the file, so nothing is written over.
std::FILE* open_directly(const fs::path& path) {
  if (path.parent_path() != fmt::format("/proc/{}/fd", getpid()))
    return std::fopen(path.c_str(), "abe");
  const int copy = fcntl(std::stoi(path.filename()), F_DUPFD_CLOEXEC, 0);
  return copy >= 0 ? fdopen(copy, "wb") : nullptr;
}

std::string first_bytes(const fs::path& path) {
  std::string start(1 << 16, '\0');
  start.resize(std::ifstream(path, std::ios::binary).read(start.data(), start.size()).gcount());
  return start;
}

constexpr std::size_t hash_digits = 16;

/// A line of a manifest, which tells a file from any other of its name.
std::string fingerprint(const fs::path& path) {
  std::error_code error;
  if (!fs::is_regular_file(path, error)) return "";
  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> hash(XXH3_createState(),
                                                                      XXH3_freeState);
  XXH3_64bits_reset(hash.get());
  std::string block(1 << 16, '\0');
  for (std::ifstream file(path, std::ios::binary);
       file.read(block.data(), block.size()).gcount() > 0;) {
    XXH3_64bits_update(hash.get(), block.data(), file.gcount());
  }
  return fmt::format("{:016x} {}", XXH3_64bits_digest(hash.get()), path.filename().string());
}

bool name_if_unnamed(std::FILE* file, const fs::path& name) {
  struct stat status{};
  if (fstat(fileno(file), &status) != 0) return false;
  const std::string link = fmt::format("/proc/self/fd/{}", fileno(file));
  return status.st_nlink > 0 ||
         linkat(AT_FDCWD, link.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
}

}  // namespace

Readers Readers::of(const fs::path& path) {
  struct stat status{};
  const char* const name = path == "-" ? "/dev/stdin" : path.c_str();
  if (stat(name, &status) != 0) return {};
  const bool is_folder = S_ISDIR(status.st_mode);
  if ((!is_folder && !S_ISREG(status.st_mode)) ||
      (status.st_mode & (is_folder ? S_IXOTH : S_IROTH)) != 0)
    return {};
  // Under an access control list, the group's bits say what anyone on the list may do at most.
  const bool group_reads = (status.st_mode & (is_folder ? S_IXGRP : S_IRGRP)) != 0 &&
                           getxattr(name, "system.posix_acl_access", nullptr, 0) <= 0;
  return {false, group_reads ? std::optional(status.st_gid) : std::nullopt};
}

OutputFile::OutputFile(const fs::path& path, const OutputOptions& options)
    : path_(follow_links(path)) {
  std::error_code error;
  const fs::file_status status = fs::symlink_status(path_, error);
  if (fs::exists(status) && !fs::is_regular_file(status)) {
    file_ = open_directly(path_);
  } else {
    if (fs::exists(status) && !options.force && !fs::is_empty(path_, error) &&
        !options.is_of_kind(first_bytes(path_))) {
      fail(ErrorCode::invalid_argument,
           "{} exists, and is not {}. Choose another name, or give ⟦force⟧ to overwrite it",
           path.string(), options.kind);
    }
    create(options.readers);
  }
  if (file_ == nullptr) fail_to_write();
}

// The file has no name at first, so that a killed process leaves nothing. Not every file system can
// do that. It takes the mode and the group of the file that it replaces, less what `readers`
// forbids.
void OutputFile::create(const Readers& readers) {
  struct stat old{};
  const bool replaces = stat(path_.c_str(), &old) == 0;
  Readers allowed = Readers::of(path_);
  allowed.restrict_to(readers);
  const mode_t bits = allowed.are_everyone ? 0777 : allowed.group ? 0770 : 0700;

  temporary_ = fmt::format("{}.{:08x}.partial", path_.string(), std::random_device{}());
  int file =
      access("/proc/self/fd", F_OK) == 0
          ? open((path_.parent_path() / ".").c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666 & bits)
          : -1;
  if (file < 0)
    file = open(temporary_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666 & bits);
  struct stat fresh{};
  if (file < 0 || fstat(file, &fresh) != 0) return;
  const bool has_its_group =
      fchown(file, -1, allowed.group.value_or(replaces ? old.st_gid : fresh.st_gid)) == 0;
  fchmod(file, (replaces ? old : fresh).st_mode & bits &
                   (has_its_group || allowed.are_everyone ? 0777 : 0700));
  file_ = fdopen(file, "wb");
}

OutputFile::~OutputFile() {
  if (file_ != nullptr) std::fclose(file_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void OutputFile::write(std::string_view bytes) {
  if (!bytes.empty() && std::fwrite(bytes.data(), bytes.size(), 1, file_) != 1) fail_to_write();
}

void OutputFile::flush() {
  if (std::fflush(file_) != 0 || (!temporary_.empty() && fsync(fileno(file_)) != 0))
    fail_to_write();
}

void OutputFile::commit() {
  flush();
  const bool replaces = !temporary_.empty();
  if (replaces && !name_if_unnamed(file_, temporary_)) fail_to_write();
  if (std::fclose(std::exchange(file_, nullptr)) != 0) fail_to_write();
  if (replaces && std::rename(temporary_.c_str(), path_.c_str()) != 0) fail_to_write();
  temporary_.clear();
}

void OutputFile::fail_to_write() const {
  const std::string cause = std::generic_category().message(errno);
  fail(ErrorCode::io, "cannot write {}: {}", path_.string(), cause);
}

OutputFolder::OutputFolder(const fs::path& folder, const std::string& kind, const Readers& readers,
                           const Context& context, const std::string& manifest)
    : folder_(folder),
      manifest_(manifest.empty() ? ".sparserec-" + kind : manifest),
      kind_(kind),
      readers_(readers),
      force_(context.force) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) fail(ErrorCode::io, "cannot make the folder {}: {}", folder.string(), error.message());

  std::ifstream lines(folder / manifest_);
  for (std::string line; std::getline(lines, line);) {
    if (line.find(' ') != hash_digits || line.find_first_not_of("0123456789abcdef") != hash_digits)
      continue;
    const std::string name = fs::path(line.substr(hash_digits + 1)).filename();
    // An edited file can neither go unasked, nor stay among those of another run.
    if (!force_ && fs::is_regular_file(folder / name, error) &&
        fingerprint(folder / name) != line) {
      fail(ErrorCode::io,
           "{} has changed since the earlier {} wrote it. Move it, choose another folder, or give "
           "⟦force⟧ to discard it",
           (folder / name).string(), kind_);
    }
    earlier_.insert(name);
  }
  if (earlier_.empty()) check(manifest_);
}

void OutputFolder::check(const std::string& name) const {
  std::error_code error;
  const fs::path path = folder_ / name;
  if (fs::is_directory(path, error))
    fail(ErrorCode::io, "cannot write {}: it is a folder", path.string());
  if (force_ || earlier_.contains(name) || !fs::is_regular_file(path, error)) return;
  fail(ErrorCode::io,
       "{} exists, and is not part of an earlier {}. Choose another folder, or give ⟦force⟧ to "
       "overwrite it",
       path.string(), kind_);
}

OutputFile& OutputFolder::add(const std::string& name) {
  check(name);
  return files_.try_emplace(name, folder_ / name, OutputOptions{.readers = readers_}).first->second;
}

void OutputFolder::commit(std::string_view preamble) {
  for (auto& [name, file] : files_) file.flush();
  OutputFile manifest(folder_ / manifest_, {.readers = readers_});

  std::error_code ignored;
  for (const std::string& name : earlier_) {
    if (!files_.contains(name)) fs::remove(folder_ / name, ignored);
  }
  for (auto& [name, file] : files_) file.commit();
  manifest.write(preamble);
  for (const auto& [name, file] : files_) manifest.write(fingerprint(folder_ / name) + '\n');
  manifest.commit();
}

}  // namespace sparserec
