// One table in several files: daily files, or the parts that Spark writes.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "io/sources/input.hpp"

struct ArrowArrayStream;

namespace sparserec {

/// Where one table is.
struct TableSource {
  TableSource(const Location& file) : name(file.name()), parts{file} {}
  TableSource(std::string whole, std::vector<Location> files)
      : name(std::move(whole)), parts(std::move(files)) {}
  explicit TableSource(ArrowArrayStream& batches) : name("the table"), stream(&batches) {}

  /// Not so for a pipe or a stream.
  bool can_be_read_again() const;

  std::string name;
  std::vector<Location> parts;  ///< In the order of their rows. None for a stream.
  ArrowArrayStream* stream = nullptr;
  /// Set if nothing but a common header could show that the parts belong together.
  bool needs_header = false;
};

/// Whether a file is a marker, a document or an output of ours, and so no part of any table.
bool is_beside_data(const Location& file);

/// Takes the files that a folder or an archive holds for the parts of one table, in natural order.
/// Throws if their names show that one is missing, or that one is there twice.
TableSource as_parts(const std::filesystem::path& folder, std::vector<Location> files);

}  // namespace sparserec
