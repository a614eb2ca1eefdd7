// From what a user calls the data to ratings and splits. Notices go to Context::notice.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "sparserec/split.hpp"
#include "sparserec/workbench/option_values.hpp"

#pragma GCC visibility push(default)
namespace sparserec::workbench {

/// The path that `data` stands for. A name of the catalogue that is no path is fetched, once.
std::filesystem::path locate_data(const std::string& data, const Context& context = {});

/// One name or path, or several paths that are read as one table.
struct DataNames : std::vector<std::string> {
  DataNames(const char* name) : vector{name} {}
  DataNames(const std::string& name) : vector{name} {}
  DataNames(std::vector<std::string> names) : vector(std::move(names)) {}

  /// "jan.csv and 11 more"
  std::string label() const;
  std::vector<std::filesystem::path> locate(const Context& context = {}) const;
};

/// Locates and reads the data, and says how it was read.
Ratings load_ratings(const DataNames& data, const ReadOptions& options = {},
                     const Context& context = {});

/// The split that the options of splitting and of reading ask for, or else default_split. Each
/// notice is given once. Those of a folder's own folds come as the folds are read, so the split
/// keeps a copy of `context`.
Split load_split(const DataNames& data, const OptionValues& given, const Context& context = {});

/// What a front end holds, in place of DATA and of the options `test` and `items`. The streams are
/// taken over when they are read.
struct InMemory {
  ArrowArrayStream* data = nullptr;
  std::optional<CsrArrays> matrix;  ///< In place of `data`, with no test.
  ArrowArrayStream* test = nullptr;
  ArrowArrayStream* items = nullptr;
};

Ratings load_ratings(const DataNames& data, const InMemory& held, ReadOptions options,
                     const Context& context);
Split load_split(const DataNames& data, const InMemory& held, const OptionValues& given,
                 const Context& context);

}  // namespace sparserec::workbench
#pragma GCC visibility pop
