// What the cache and the catalogue take from outside: the environment, URLs and archives.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <string>

#include "sparserec/context.hpp"

namespace sparserec::workbench {

/// An environment variable that is set and not empty.
inline std::optional<std::string> environment(const char* name) {
  const char* const value = std::getenv(name);
  return value == nullptr || *value == '\0' ? std::nullopt : std::optional<std::string>(value);
}

/// The Downloader of libcurl.
std::string download_by_curl(const std::string& url, const std::filesystem::path& path,
                             std::uint64_t max_bytes, const Context& context);

/// Writes the files of a zip or tar archive under `folder`. It refuses, as ErrorCode::bad_data, an
/// archive with anything but plain files and folders, or with a path that could lead outside.
void unpack(const std::filesystem::path& archive_path, const std::filesystem::path& folder,
            std::uint64_t max_bytes, const Context& context);

}  // namespace sparserec::workbench
