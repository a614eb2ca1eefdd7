// From what a user calls the data to ratings and splits. Notices go to Context::notice.
#pragma once

#include <filesystem>
#include <string>

#include "sparserec/split.hpp"
#include "sparserec/workbench/option_values.hpp"

#pragma GCC visibility push(default)
namespace sparserec::workbench {

/// The path that `data` stands for. A name of the catalogue that is no path is fetched, once.
std::filesystem::path locate_data(const std::string& data, const Context& context = {});

/// Locates and reads the data, and says how it was read.
Ratings load_ratings(const std::string& data, const ReadOptions& options = {},
                     const Context& context = {});

/// The split that the options of splitting and of reading ask for, or else a holdout. Each notice
/// is given once. Those of a folder's own folds come as the folds are read, so the split keeps a
/// copy of `context`.
Split load_split(const std::string& data, const OptionValues& given, const Context& context = {});

}  // namespace sparserec::workbench
#pragma GCC visibility pop
