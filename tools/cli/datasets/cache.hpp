// The user's cache of data sets. A set's folder appears whole and verified, or not at all.
#pragma once

#include <filesystem>
#include <optional>

#include "command.hpp"
#include "datasets/catalogue.hpp"

namespace sparserec::cli {

/// Nothing if the environment names no home.
std::optional<std::filesystem::path> cache_folder();

bool is_cached(const Dataset& dataset);

/// The set's folder in the cache, downloaded first if it is not there.
std::filesystem::path fetch_once(const Dataset& dataset, const Call& call);

}  // namespace sparserec::cli
