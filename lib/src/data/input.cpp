#include "data/input.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

#include "base/cluster.hpp"
#include "base/fail.hpp"
#include "base/strings.hpp"
#include "data/share.hpp"

namespace sparserec {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t block_size = 1 << 16;

bool is_hidden(const fs::path& path) { return path.filename().string().starts_with('.'); }

std::vector<Location> files_in_folder(const fs::path& path) {
  std::vector<Location> files;
  std::error_code error;
  for (fs::directory_iterator entry(path, error); entry != fs::end(entry); entry.increment(error)) {
    std::error_code unreadable;
    if (entry->is_regular_file(unreadable) && !is_hidden(entry->path())) {
      files.emplace_back(entry->path());
    }
  }
  if (error) fail(ErrorCode::io, "cannot list {}: {}", path.string(), error.message());
  return files;
}

std::optional<std::vector<Location>> files_in_archive(const fs::path& path) {
  Archive archive(path);
  std::vector<Location> files;
  while (const std::optional<std::string> name = archive.next_file()) {
    if (!archive.is_container()) break;
    const std::size_t number = files.size();
    files.emplace_back(path).member = {number, *name};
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

std::optional<std::vector<Location>> files_in(const fs::path& path) {
  std::optional<std::vector<Location>> files;
  std::error_code error;
  if (path == "-") return files;
  if (fs::is_directory(path, error)) files = files_in_folder(path);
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
  raw_.resize(block_size);
  block_.resize(block_size);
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

void Archive::fail_to_read() const {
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
    const int status = archive_read_next_header(archive_.get(), &entry);
    if (status == ARCHIVE_EOF) break;
    if (status != ARCHIVE_OK && status != ARCHIVE_WARN) fail_to_read();
    const char* const stored = archive_entry_pathname(entry);
    std::string name = stored == nullptr ? "unnamed" : stored;
    if (name == "[Content_Types].xml" || name.starts_with("xl/") || name == "mimetype") {
      fail(ErrorCode::bad_data, "{} is a workbook or a document. Save it as CSV", name_);
    }
    if (!is_container() || (archive_entry_filetype(entry) == AE_IFREG && !is_hidden(name))) {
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
  if (left_) {
    const int wanted = std::min<std::uint64_t>(block_.size(), *left_);
    if (gzread(file_.get(), block_.data(), wanted) != wanted) fail_to_read();
    *left_ -= wanted;
    return std::string_view(block_).substr(0, wanted);
  }
  const la_ssize_t size = archive_read_data(archive_.get(), block_.data(), block_.size());
  if (size < 0) fail_to_read();
  return {block_.data(), static_cast<std::size_t>(size)};
}

bool Archive::is_container() const { return archive_format(archive_.get()) != ARCHIVE_FORMAT_RAW; }

bool Archive::is_plain() const {
  return gzdirect(file_.get()) != 0 && !is_container() &&
         archive_filter_code(archive_.get(), 0) == ARCHIVE_FILTER_NONE;
}

void Archive::restrict_to(std::uint64_t begin, std::uint64_t end) {
  if (gzseek(file_.get(), begin, SEEK_SET) < 0) fail_to_read();
  left_ = size_ = end - begin;
}

Progress Archive::progress() const {
  if (left_) return {"reading", size_ - *left_, size_};
  const auto done = static_cast<std::uint64_t>(std::max<z_off_t>(gzoffset(file_.get()), 0));
  return {"reading", size_ > 0 ? std::min(done, size_) : done, size_};
}

TextSource::TextSource(const Location& location, const std::string& encoding)
    : name_(location.name()),
      path_(location.path),
      decoder_(encoding),
      archive_(location.path),
      must_be_alone_(!location.member) {
  const std::size_t number = location.member ? location.member->number : 0;
  for (std::size_t i = 0; i <= number && !has_ended_; ++i) has_ended_ = !archive_.next_file();
}

void TextSource::read_more() {
  const std::string_view bytes = archive_.read();
  has_ended_ = bytes.empty();
  const std::size_t old_size = text_.size();
  const bool is_valid =
      has_ended_ ? !decoder_->is_inside_character() : decoder_->decode(bytes, text_);
  if (const std::size_t null = text_.find('\0', old_size); !is_valid || null != std::string::npos) {
    fail(ErrorCode::bad_data,
         "{}, line {}: this is not {} text. If it is text, give its --encoding, such as "
         "windows-1252, or utf-16 for what Windows calls Unicode",
         name_, line_ + count_line_ends(std::string_view(text_).substr(0, null).substr(start_)),
         decoder_->encoding());
  }
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (is_at_start_ && text_.starts_with(byte_order_mark)) start_ = byte_order_mark.size();
  is_at_start_ = text_.empty();
  if (has_ended_ && must_be_alone_ && archive_.is_container() && archive_.next_file()) {
    fail(ErrorCode::bad_data, "{} holds several files. Unpack it, and name one", name_);
  }
}

std::string_view TextSource::peek(std::size_t size) {
  if (!has_ended_ && text_.size() - start_ < size) text_.erase(0, std::exchange(start_, 0));
  while (!has_ended_ && text_.size() - start_ < size) read_more();
  return std::string_view(text_).substr(start_, size);
}

void TextSource::advance(std::size_t size) {
  line_ += count_line_ends(std::string_view(text_).substr(start_, size));
  start_ += size;
}

void TextSource::take_share(const Context& context) {
  if (!archive_.is_plain()) {
    require_one_machine(context, "reading the compressed or archived " + name_, "unpack it");
  }
  const std::string encoding = decoder_->encoding();
  if (std::string line_end; !Decoder(encoding).decode("\n", line_end) || line_end != "\n") {
    require_one_machine(context, "reading " + encoding + " text", "convert it to UTF-8");
  }
  const FileShare share = find_share(path_, context);
  archive_.restrict_to(share.begin, share.end);
  decoder_.emplace(encoding);
  has_ended_ = false;
  is_at_start_ = share.begin == 0;
  text_.clear();
  start_ = 0;
  line_ = share.first_line;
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
