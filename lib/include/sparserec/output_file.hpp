#pragma once

#include <cstdio>
#include <filesystem>
#include <string_view>

#pragma GCC visibility push(default)
namespace sparserec {

/// A file that appears whole or not at all. Bytes go to a temporary file in the same folder, and
/// commit() renames it into place; until then, whatever had that name stays as it was. A device or
/// a pipe is written directly.
class OutputFile {
 public:
  explicit OutputFile(const std::filesystem::path& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view bytes);
  void commit();

 private:
  [[noreturn]] void fail_to_write() const;

  std::filesystem::path path_;
  std::filesystem::path temporary_;
  std::FILE* file_ = nullptr;
};

}  // namespace sparserec
#pragma GCC visibility pop
