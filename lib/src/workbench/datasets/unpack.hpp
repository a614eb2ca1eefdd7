#pragma once

#include <cstdint>
#include <filesystem>

#include "sparserec/context.hpp"

namespace sparserec::workbench {

/// Writes the files of a zip or tar archive under `folder`. It refuses, as ErrorCode::bad_data, an
/// archive with anything but plain files and folders, or with a path that could lead outside.
void unpack(const std::filesystem::path& archive_path, const std::filesystem::path& folder,
            std::uint64_t max_bytes, const Context& context);

}  // namespace sparserec::workbench
