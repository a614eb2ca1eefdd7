#pragma once

#include <filesystem>
#include <string_view>

#include "data/arrays.hpp"

namespace sparserec {

/// As save_container. On a cluster the root writes the file, and joins the users' arrays from the
/// shards of all.
void save_shards(const std::filesystem::path& path, std::string_view kind, const Arrays& arrays,
                 const Context& context);

}  // namespace sparserec
