#include "io/sources/input.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <clocale>
#include <system_error>

#include "base/fail.hpp"
#include "base/strings.hpp"

namespace sparserec {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t archive_block_size = 1 << 16;

bool is_hidden(const fs::path& path) {
  return path.filename().string().starts_with('.') || std::ranges::count(path, "__MACOSX") > 0;
}

// A link to nothing is listed only in depth, where it stands for a part that is missing.
void list_folder(const fs::path& path, Depth depth, std::vector<Location>& files) {
  std::error_code error;
  for (fs::directory_iterator entry(path, error); entry != fs::end(entry); entry.increment(error)) {
    if (is_hidden(entry->path().filename())) continue;
    std::error_code unreadable;
    if (entry->is_regular_file(unreadable) || (depth == Depth::all && !entry->exists(unreadable))) {
      files.emplace_back(entry->path());
    } else if (depth == Depth::all && entry->is_directory(unreadable)) {
      if (const fs::path target = fs::canonical(entry->path());
          fs::canonical(path).string().append("/").starts_with((target / "").string())) {
        fail(ErrorCode::io, "{} is a link to a folder that holds it", entry->path().string());
      }
      list_folder(entry->path(), depth, files);
    }
  }
  if (error) fail(ErrorCode::io, "cannot list {}: {}", path.string(), error.message());
}

/// libarchive gives names in the thread's locale, and drops those that it cannot spell there.
int read_header_in_utf8(archive* reader, archive_entry** entry) {
  static locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  locale_t before = uselocale(utf8);
  const int status = archive_read_next_header(reader, entry);
  uselocale(before);
  return status;
}

std::optional<std::vector<Location>> files_in_archive(const fs::path& path) {
  Archive archive(path);
  std::vector<Location> files;
  const auto pool = std::make_shared<ArchivePool>();
  while (const std::optional<std::string> name = archive.next_file()) {
    if (!archive.is_container()) break;
    const std::size_t number = files.size();
    files.emplace_back(path).member = {number, *name, pool};
  }
  return files.empty() ? std::nullopt : std::optional(files);
}

}  // namespace

std::string Location::name() const {
  if (path == "-") return "standard input";
  return member ? path.string() + "/" + member->name : path.string();
}

std::string Location::plain_name() const {
  fs::path file = ascii_lower((member ? fs::path(member->name) : path).filename().string());
  for (const char* suffix : {".gz", ".bz2", ".xz", ".zst", ".zip"}) {
    if (file.extension() == suffix) file = file.stem();
  }
  return file.string();
}

std::optional<std::vector<Location>> files_in(const fs::path& path, Depth depth) {
  std::optional<std::vector<Location>> files;
  std::error_code error;
  if (path == "-") return files;
  if (fs::is_directory(path, error)) list_folder(path, depth, files.emplace());
  if (fs::is_regular_file(path, error)) files = files_in_archive(path);  // A pipe reads only once.
  if (files) std::ranges::sort(*files, {}, &Location::name);
  return files;
}

// The bytes pass through zlib, which leaves all but gzip as it is: libarchive's own gzip filter
// does not verify the checksum, and would read a damaged file as other ratings.
Archive::Archive(const fs::path& path)
    : name_(Location(path).name()),
      file_(path == "-" ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path.c_str(), "rbe"), gzclose),
      archive_(nullptr, archive_read_free) {
  if (!file_)
    fail(ErrorCode::io, "cannot read {}: {}", name_, std::generic_category().message(errno));
  std::error_code error;
  if (path != "-" && fs::is_regular_file(path, error)) size_ = fs::file_size(path, error);
  archive_.reset(archive_read_new());
  if (!archive_) throw std::bad_alloc();
  for (const auto support :
       {archive_read_support_filter_bzip2, archive_read_support_filter_xz,
        archive_read_support_filter_zstd, archive_read_support_format_zip_streamable,
        archive_read_support_format_tar, archive_read_support_format_empty,
        archive_read_support_format_raw}) {
    support(archive_.get());
  }
  raw_.resize(archive_block_size);
  block_.resize(archive_block_size);
  const auto supply = [](archive* /*unused*/, void* self, const void** bytes) -> la_ssize_t {
    *bytes = static_cast<Archive*>(self)->raw_.data();
    return static_cast<Archive*>(self)->read_raw();
  };
  if (archive_read_open(archive_.get(), this, nullptr, supply, nullptr) != ARCHIVE_OK)
    fail_to_read();
}

int Archive::read_raw() {
  const int size = gzread(file_.get(), raw_.data(), raw_.size());
  int status = Z_OK;
  gzerror(file_.get(), &status);
  return status == Z_OK ? size : -1;
}

void Archive::fail_to_read() {
  has_failed_ = true;
  int status = Z_OK;
  const std::string_view message = gzerror(file_.get(), &status);  // "path: reason"
  const char* const complaint = archive_error_string(archive_.get());
  const std::string_view reason = status != Z_OK ? trim(message.substr(message.rfind(':') + 1))
                                  : complaint != nullptr ? complaint
                                                         : "no reason given";
  if (status == Z_ERRNO) fail(ErrorCode::io, "cannot read {}: {}", name_, reason);
  fail(ErrorCode::bad_data, "{} cannot be unpacked ({}). It may be damaged or cut short", name_,
       reason);
}

std::optional<std::string> Archive::next_file() {
  for (archive_entry* entry = nullptr;;) {
    const int status = read_header_in_utf8(archive_.get(), &entry);
    if (status == ARCHIVE_EOF) break;
    if (status != ARCHIVE_OK && status != ARCHIVE_WARN) fail_to_read();
    const char* const stored = archive_entry_pathname(entry);
    std::string name = stored == nullptr ? "unnamed" : stored;
    if (name == "[Content_Types].xml" || name.starts_with("xl/") || name == "mimetype") {
      fail(ErrorCode::bad_data, "{} is a workbook or a document. Save it as CSV", name_);
    }
    if (!is_container() || (archive_entry_filetype(entry) == AE_IFREG && !is_hidden(name))) {
      ++files_begun_;
      return name;
    }
  }
  for (int size = 1; size != 0;) {  // The checksum of a .tar.gz lies past the end of its archive.
    size = read_raw();
    if (size < 0) fail_to_read();
  }
  return std::nullopt;
}

std::string_view Archive::read() {
  const la_ssize_t size = archive_read_data(archive_.get(), block_.data(), block_.size());
  if (size < 0) fail_to_read();
  return {block_.data(), static_cast<std::size_t>(size)};
}

bool Archive::is_container() const { return archive_format(archive_.get()) != ARCHIVE_FORMAT_RAW; }

bool Archive::is_plain() const {
  return gzdirect(file_.get()) != 0 && !is_container() &&
         archive_filter_code(archive_.get(), 0) == ARCHIVE_FILTER_NONE;
}

Progress Archive::progress() const {
  const auto done = static_cast<std::uint64_t>(std::max<z_off_t>(gzoffset(file_.get()), 0));
  return {"reading", size_ > 0 ? std::min(done, size_) : done, size_};
}

std::shared_ptr<Archive> ArchivePool::take(const fs::path& path, std::size_t number) {
  std::shared_ptr<Archive> reader;
  {
    const std::lock_guard lock(mutex_);
    std::ranges::sort(idle_, {}, &Archive::files_begun);
    if (const auto past = std::ranges::upper_bound(idle_, number, {}, &Archive::files_begun);
        past != idle_.begin()) {
      reader = *(past - 1);
      idle_.erase(past - 1);
    }
  }
  if (!reader) reader = std::make_shared<Archive>(path);
  const auto give_back = [reader, pool = shared_from_this()](Archive* /*same*/) {
    constexpr std::size_t most_idle = 16;
    const std::lock_guard lock(pool->mutex_);
    if (pool->idle_.size() == most_idle) pool->idle_.erase(pool->idle_.begin());
    if (!reader->has_failed()) pool->idle_.push_back(reader);
  };
  return {reader.get(), give_back};
}

}  // namespace sparserec
