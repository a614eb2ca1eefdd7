// The data sets that can be downloaded, and the user's cache of them. A set's folder appears whole
// and verified, or not at all.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sparserec/context.hpp"

#pragma GCC visibility push(default)
namespace sparserec::workbench {

struct Download {
  std::string url;
  std::string md5;  ///< Empty when none is known.
  bool is_archive = false;
  std::vector<std::string> other_urls;  ///< Of the same file, tried in order if `url` fails.

  std::string file_name() const { return url.substr(url.rfind('/') + 1); }
};

/// A file that a set must hold, and the counts that stand in for a checksum.
struct ExpectedFile {
  std::string file;
  std::string starting;                 ///< Only the lines that start with this are counted.
  std::optional<std::uint64_t> lines;   ///< Not counting blank ones.
  std::optional<std::uint64_t> fields;  ///< Separated by white space.
};

struct Dataset {
  std::string name;
  std::string summary;
  std::string citation;
  std::string terms;
  std::uint64_t max_bytes = 0;  ///< Of each download, and of what it unpacks to.
  std::vector<Download> downloads;
  std::vector<ExpectedFile> contents;
};

/// The built-in sets and those of SPARSEREC_CATALOGUE, which is read at the first call.
const std::vector<Dataset>& catalogue();
/// Null if there is none of that name.
const Dataset* find_dataset(std::string_view name);

/// Nothing if the environment names no home.
std::optional<std::filesystem::path> cache_folder();

bool is_cached(const Dataset& dataset);

/// Saves what an https, http or file URL holds, and returns its MD5 in lower-case hexadecimal. A
/// fault of the source, or more than `max_bytes`, throws ErrorCode::bad_data.
using Downloader = std::function<std::string(const std::string& url, const std::filesystem::path&,
                                             std::uint64_t max_bytes, const Context&)>;
/// In place of libcurl, for a host that has its own way to the network. Call it before any
/// download.
void set_downloader(Downloader downloader);

/// The set's folder in the cache, downloaded first if it is not there.
std::filesystem::path fetch_once(const Dataset& dataset, const Context& context = {});

}  // namespace sparserec::workbench
#pragma GCC visibility pop
