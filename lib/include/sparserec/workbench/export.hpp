// What a model has learnt, as CSV files.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <vector>

#include "sparserec/model.hpp"

#pragma GCC visibility push(default)
namespace sparserec::workbench {

struct ExportedFile {
  std::filesystem::path path;
  std::size_t rows = 0;
};

/// Writes a file for each table of factors, biases, neighbours or rules. `neighbors` limits those
/// of each item: by default all that are stored, and 100 of a dense table.
std::vector<ExportedFile> export_tables(const Model& model, const std::filesystem::path& folder,
                                        std::optional<std::size_t> neighbors = {},
                                        const Context& context = {});

}  // namespace sparserec::workbench
#pragma GCC visibility pop
