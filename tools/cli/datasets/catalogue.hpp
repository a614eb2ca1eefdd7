// The data sets that the tool can download: datasets/catalogue.json, and SPARSEREC_CATALOGUE.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sparserec::cli {

struct Download {
  std::string url;
  std::string md5;  ///< Empty when none is known.
  bool is_archive = false;

  std::string file_name() const { return url.substr(url.rfind('/') + 1); }
};

/// A file that a set must hold, and the counts that stand in for a checksum.
struct Content {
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
  std::vector<Content> contents;
};

const std::vector<Dataset>& catalogue();
std::vector<std::string> dataset_names();
/// Null if there is none of that name.
const Dataset* find_dataset(std::string_view name);

/// An environment variable that is set and not empty.
std::optional<std::string> environment(const char* name);

}  // namespace sparserec::cli
