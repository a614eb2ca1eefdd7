#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "sparserec/context.hpp"

namespace sparserec::workbench {

/// Saves what an https, http or file URL holds, and returns its MD5 in lower-case hexadecimal.
/// A fault of the source, not of this machine, is ErrorCode::bad_data.
std::string download(const std::string& url, const std::filesystem::path& path,
                     std::uint64_t max_bytes, const Context& context);

}  // namespace sparserec::workbench
