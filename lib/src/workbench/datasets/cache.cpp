#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cctype>
#include <cerrno>
#include <chrono>
#include <fstream>
#include <iterator>
#include <sstream>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "base/strings.hpp"
#include "sparserec/workbench/datasets.hpp"
#include "workbench/datasets/sources.hpp"

namespace sparserec::workbench {
namespace {

namespace fs = std::filesystem;

Downloader& downloader_in_use() {
  static Downloader downloader = download_by_curl;
  return downloader;
}

[[noreturn]] void fail_to_use_cache(const fs::path& cache, std::error_code cause) {
  fail(ErrorCode::io, "cannot write to the cache {}: {}. XDG_CACHE_HOME moves it.", cache.string(),
       cause.message());
}

/// An advisory lock on a file. The system frees it however the process ends.
class Lock {
 public:
  explicit Lock(const fs::path& path)
      : cache_(path.parent_path()), file_(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)) {
    if (file_ < 0) fail_to_use_cache(cache_, {errno, std::generic_category()});
  }
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;
  ~Lock() { close(file_); }

  void acquire(const Context& context) const {
    for (bool is_first = true; flock(file_, LOCK_EX | LOCK_NB) != 0; is_first = false) {
      if (errno != EWOULDBLOCK) fail_to_use_cache(cache_, {errno, std::generic_category()});
      if (is_first) context.notify("waiting for another run that is downloading the same set");
      checkpoint(context);
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
    }
  }

 private:
  fs::path cache_;
  int file_;
};

/// A folder that starts empty, even if a killed run left it behind, and goes when this does.
class StagingFolder {
 public:
  explicit StagingFolder(fs::path path) : path_(std::move(path)) {
    fs::remove_all(path_);
    fs::create_directories(files());
  }
  StagingFolder(const StagingFolder&) = delete;
  StagingFolder& operator=(const StagingFolder&) = delete;
  ~StagingFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  fs::path archive(const Download& part) const { return path_ / part.file_name(); }
  /// For a folder of its own, which holds one source's files until they are verified.
  fs::path attempt() const { return path_ / ".attempt"; }
  fs::path files() const { return path_ / ".files"; }

 private:
  fs::path path_;
};

/// Without the user name and password that a mirror's URL may hold.
std::string without_password(std::string url) {
  const std::size_t host = url.find("://") + 3;
  const std::size_t at = url.rfind('@', url.find('/', host));
  return at == std::string::npos || at < host ? url : url.erase(host, at + 1 - host);
}

/// Where a user may put the files that cannot be downloaded.
fs::path by_hand(const Dataset& dataset, const fs::path& cache) {
  return cache / ".by-hand" / dataset.name;
}

std::string file_url(const fs::path& path) {
  std::string url = "file://";
  for (const unsigned char c : fs::absolute(path).string()) {
    url += std::isalnum(c) != 0 || c == '/' ? std::string(1, static_cast<char>(c))
                                            : fmt::format("%{:02X}", c);
  }
  return url;
}

struct PartSource {
  std::string url;
  std::string shown;
};

/// In the order to try them. A mirror replaces the catalogue's addresses. It has archives at its
/// top, and loose files in a folder named after their set.
std::vector<PartSource> sources_of(const Dataset& dataset, const Download& part,
                                   const fs::path& cache) {
  std::vector<PartSource> sources;
  const auto add = [&](const std::string& url) { sources.push_back({url, without_password(url)}); };
  const fs::path placed = by_hand(dataset, cache) / part.file_name();
  std::error_code absent;
  if (fs::exists(placed, absent)) sources.push_back({file_url(placed), placed.string()});
  const std::optional<std::string> mirror = environment("SPARSEREC_MIRROR");
  if (!mirror) {
    add(part.url);
    for (const std::string& url : part.other_urls) add(url);
  } else if (mirror->find("://") == std::string::npos) {
    fail(ErrorCode::invalid_argument,
         "SPARSEREC_MIRROR must start with https://, http:// or file://; got '{}'", *mirror);
  } else {
    add(fmt::format("{}{}{}{}", *mirror, mirror->ends_with('/') ? "" : "/",
                    part.is_archive ? "" : dataset.name + "/", part.file_name()));
  }
  return sources;
}

/// Many archives wrap their files in one folder.
fs::path unwrapped(const fs::path& folder) {
  const std::vector<fs::path> entries(fs::directory_iterator(folder), {});
  if (entries.empty()) fail(ErrorCode::bad_data, "it holds no files");
  return entries.size() == 1 && fs::is_directory(entries[0]) ? entries[0] : folder;
}

void verify(const fs::path& folder, const ExpectedFile& content) {
  std::ifstream file(folder / content.file);
  if (!file) fail(ErrorCode::bad_data, "it has no {}", content.file);
  if (!content.lines && !content.fields) return;
  std::uint64_t lines = 0;
  std::uint64_t fields = 0;
  for (std::string line; std::getline(file, line);) {
    if (!line.starts_with(content.starting)) continue;
    std::istringstream words(line);
    const auto count = std::distance(std::istream_iterator<std::string>(words), {});
    lines += count > 0 ? 1 : 0;
    fields += count;
  }
  const auto check = [&](std::string_view unit, std::uint64_t have, std::uint64_t need) {
    if (have == need) return;
    fail(ErrorCode::bad_data, "{} has {} {}, where the catalogue has {}", content.file, have, unit,
         need);
  };
  check("records", lines, content.lines.value_or(lines));
  check("fields", fields, content.fields.value_or(fields));
}

void move_files(const fs::path& from, const fs::path& to) {
  for (const fs::path& path : std::vector<fs::path>(fs::recursive_directory_iterator(from), {})) {
    const fs::path target = to / path.lexically_relative(from);
    if (fs::is_directory(path)) {
      fs::create_directory(target);
    } else {
      fs::rename(path, target);
    }
  }
}

/// Adds the part's files to `staging`, unless anything is wrong with them.
void fetch_part_from(const std::string& url, const Dataset& dataset, const Download& part,
                     const StagingFolder& staging, const Context& context) {
  const StagingFolder attempt(staging.attempt());
  const fs::path path =
      part.is_archive ? attempt.archive(part) : attempt.files() / part.file_name();
  const std::string md5 = downloader_in_use()(url, path, dataset.max_bytes, context);
  if (!part.md5.empty() && md5 != part.md5) {
    fail(ErrorCode::bad_data, "its MD5 checksum is {}, where the catalogue has {}", md5, part.md5);
  }
  if (part.is_archive) unpack(path, attempt.files(), dataset.max_bytes, context);
  const fs::path folder = unwrapped(attempt.files());
  for (const ExpectedFile& content : dataset.contents) {
    if (dataset.downloads.size() == 1 || fs::exists(folder / content.file)) verify(folder, content);
  }
  move_files(attempt.files(), staging.files());
}

/// Takes the part from the first source that has it right.
void fetch_part(const Dataset& dataset, const Download& part, const fs::path& cache,
                const StagingFolder& staging, const Context& context) {
  std::vector<std::string> failures;
  for (const PartSource& source : sources_of(dataset, part, cache)) {
    if (!failures.empty()) context.notify("failed " + failures.back());
    context.notify(Message::routine("downloading " + source.shown));
    try {
      return fetch_part_from(source.url, dataset, part, staging, context);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::bad_data) throw;
      failures.push_back(fmt::format("from {}: {}", source.shown, error.what()));
    }
  }
  throw Error(ErrorCode::bad_data, join(failures, "; nor "));
}

void verify_all_parts(const Dataset& dataset, const fs::path& folder) try {
  for (const ExpectedFile& content : dataset.contents) verify(folder, content);
} catch (const Error& error) {
  fail(error.code(), "from its {} downloads: {}", dataset.downloads.size(), error.what());
}

void install(const Dataset& dataset, const fs::path& cache, const Context& context) {
  if (!dataset.terms.empty()) context.notify(fmt::format("{}: {}", dataset.name, dataset.terms));
  if (!dataset.citation.empty()) context.notify("cite: " + dataset.citation);
  const StagingFolder staging(cache / fmt::format(".{}.partial", dataset.name));
  try {
    for (const Download& part : dataset.downloads) {
      fetch_part(dataset, part, cache, staging, context);
    }
    const fs::path folder = unwrapped(staging.files());
    if (dataset.downloads.size() > 1) verify_all_parts(dataset, folder);
    fs::rename(folder, cache / dataset.name);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::bad_data) throw;
    std::vector<std::string> urls;
    urls.reserve(dataset.downloads.size());
    for (const Download& part : dataset.downloads) urls.push_back(without_password(part.url));
    fail(error.code(),
         "cannot fetch {} {}. Nothing was kept. Try again, or set SPARSEREC_MIRROR to another "
         "source. Or get {} by hand, and run this again with {} in a folder that you make: {}",
         dataset.name, error.what(), join(urls, " and "), urls.size() > 1 ? "them" : "it",
         by_hand(dataset, cache).string());
  }
}

}  // namespace

std::optional<fs::path> cache_folder() {
  // The XDG Base Directory Specification has a relative path ignored.
  const fs::path base = environment("XDG_CACHE_HOME").value_or("");
  if (base.is_absolute()) return base / "sparserec";
  const std::optional<std::string> home = environment("HOME");
  return home ? std::optional(fs::path(*home) / ".cache" / "sparserec") : std::nullopt;
}

void set_downloader(Downloader downloader) { downloader_in_use() = std::move(downloader); }

bool is_cached(const Dataset& dataset) {
  const std::optional<fs::path> cache = cache_folder();
  std::error_code ignored;
  return cache && fs::is_directory(*cache / dataset.name, ignored);
}

fs::path fetch_once(const Dataset& dataset, const Context& context) {
  const std::optional<fs::path> cache = cache_folder();
  if (!cache) fail(ErrorCode::io, "there is no cache folder. Set HOME or XDG_CACHE_HOME.");
  if (!is_cached(dataset)) {
    std::error_code error;
    fs::create_directories(*cache, error);
    if (error) fail_to_use_cache(*cache, error);
    const Lock lock(*cache / fmt::format(".{}.lock", dataset.name));
    lock.acquire(context);
    if (!is_cached(dataset)) install(dataset, *cache, context);
  }
  fs::path folder = *cache / dataset.name;
  for (const ExpectedFile& content : dataset.contents) {
    if (fs::exists(folder / content.file)) continue;
    fail(ErrorCode::io,
         "{} has lost its {}. Remove the folder, and it will be "
         "downloaded again.",
         folder.string(), content.file);
  }
  return folder;
}

}  // namespace sparserec::workbench
